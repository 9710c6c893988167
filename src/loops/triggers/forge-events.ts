// GitHub's events as triggers, whether they come by webhook or are found by polling.

import {
  isStrangersComment,
  isWanted,
  markedPostIn,
  type Payload,
  subjectIn,
  tracesIn,
} from '../../core/forge/webhook-events.ts';
import { ITEM_LIMITS, type Item, shortened } from '../../core/loops/item.ts';
import { haltOf, type Loop } from '../../core/loops/loop.ts';
import { errorMessage, PawlError } from '../../core/shared/errors.ts';
import { canWrite, isOwn } from '../../forge/github/permissions.ts';
import type { Sign } from '../../forge/github/poll.ts';
import type { Post } from '../../forge/github/types.ts';
import { hasTrace } from '../../runs/actions/open-forge.ts';
import { changeState, readLoop, readSwitch } from '../../store/tables/loops.ts';
import { addTrigger } from '../../store/tables/triggers.ts';
import { note } from '../follow-up/notify.ts';
import { githubOf, keyOf, type Project } from '../project.ts';

/** With this set, `POST /hooks/github` takes the repository's events for every loop. */
export const SHARED_SECRET = 'GITHUB_WEBHOOK_SECRET';

export function isPolled({ env }: Project, { on }: Loop): boolean {
  return on.github !== undefined && !env[on.webhook?.secretEnv ?? SHARED_SECRET];
}

/** Whether an event is one that the loop acts on. pawl's own doings never are. */
export async function concerns(
  project: Project,
  loop: Loop,
  event: string | undefined,
  payload: Payload,
): Promise<boolean> {
  if (!isWanted(loop.on.github?.events ?? [], event, payload) || (await tellsOfOwnPost(project, payload))) return false;
  // A source decides for itself what is new, and after pawl's own push it has CI to look at.
  return loop.source !== undefined || !(await hasTrace(project.store, project.id, tracesIn(payload)));
}

/** Where GitHub cannot be asked it counts as pawl's, since answering itself would have no end. */
async function tellsOfOwnPost(project: Project, payload: Payload): Promise<boolean> {
  const post = markedPostIn(payload) as Post | undefined;
  try {
    return post !== undefined && (await isOwn(await githubOf(project), post));
  } catch (error) {
    if (error instanceof PawlError) return true;
    throw error;
  }
}

export function itemOfEvent(id: string, event: string, payload: Payload): Item {
  const about = payload.issue ?? payload.pull_request;
  const title = `${[event, payload.action].filter(Boolean).join('.')}${about?.number ? ` on #${about.number}` : ''}${about?.title ? `: ${about.title}` : ''}`;
  const body = shortened(JSON.stringify(payload), ITEM_LIMITS.body);
  return {
    id,
    title,
    revision: '',
    body,
    data: { ...payload },
    url: about?.html_url,
    outside: true,
    subject: subjectIn(payload),
  };
}

/** Why an event that is its own item may not steer an agent, if it may not. */
export async function whyUnheard(project: Project, { data }: Item): Promise<string | undefined> {
  const payload = (data ?? {}) as Payload;
  if (!isStrangersComment(payload)) return undefined;
  const github = await githubOf(project);
  if (await canWrite(github, (payload.comment ?? payload.review) as Post)) return undefined;
  return [...github.gaps.values()][0] ?? 'It is a comment by somebody who cannot write to the repository.';
}

/** The first look only learns how things stand. What comes during a pause is found after it. */
export async function poll(project: Project, loop: Loop): Promise<void> {
  const key = keyOf(project, loop.name);
  const [{ state }, all] = await project.store.withRetry(
    async (db) => [await readLoop(db, key), await readSwitch(db)] as const,
  );
  if (haltOf(loop, state, all, Date.now())) return;
  try {
    const github = await githubOf(project);
    const { PROBES } = await import('../../forge/github/poll.ts');
    for (const event of new Set(loop.on.github?.events.map((name) => name.replace(/\..*/, ''))))
      await take(project, loop, event, (await PROBES[event]?.(github)) ?? [], state.seen?.[event]);
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    await note(project, loop.name, [{ kind: 'failed', text: `Polling failed. ${errorMessage(error)}` }]);
  }
}

async function take(
  project: Project,
  loop: Loop,
  event: string,
  signs: readonly Sign[],
  seen: string[] | undefined,
): Promise<void> {
  const key = keyOf(project, loop.name);
  const stampOf = ({ stamp, touched }: Sign): string => (loop.source && touched ? `${stamp}-${touched}` : stamp);
  const items: Item[] = [];
  for (const sign of signs.filter((each) => seen && !seen.includes(stampOf(each))).reverse()) {
    const id = `${event}-${stampOf(sign)}`;
    // A list does not tell which action it was, and a source will find out.
    if (loop.source) items.push({ id, title: event, revision: '' });
    else if (await concerns(project, loop, event, sign.payload)) items.push(itemOfEvent(id, event, sign.payload));
  }
  // Old stamps are kept for a while, since an old entry can come back onto the first page unchanged.
  const stamps = [...new Set([...signs.map(stampOf), ...(seen ?? [])])].slice(0, signs.length + 200);
  if (seen && JSON.stringify(stamps) === JSON.stringify(seen)) return;
  await project.store.lockedTransaction(async (db) => {
    for (const item of items) await addTrigger(db, key, { kind: 'delivery', item });
    await changeState(db, key, { seen: { ...(await readLoop(db, key)).state.seen, [event]: stamps } });
  });
}
