// Turns a forge's events into triggers, whether they come by webhook or are found by polling.

import { eventToItem, type ForgeEvent, isWantedEvent, possibleOwnActionKeys } from '../../core/forge/events.ts';
import { isMarked } from '../../core/forge/markers.ts';
import type { Item } from '../../core/loops/item.ts';
import { type Loop, whyHalted } from '../../core/loops/loop.ts';
import { errorMessage, PawlError } from '../../core/shared/errors.ts';
import { canAuthorWrite, isOwnPost } from '../../forge/authors.ts';
import type { PolledEvent } from '../../forge/forge.ts';
import { hasOwnAction } from '../../runs/actions/own-actions.ts';
import { changeState, readLoop, readPauseSwitch } from '../../store/tables/loops.ts';
import { addTrigger } from '../../store/tables/triggers.ts';
import { recordNotes } from '../follow-up/notify.ts';
import { openProjectForge, type Project, toLoopKey } from '../project.ts';

/** An old entry can come back onto the first page unchanged, so this many older stamps are remembered. */
const OLD_STAMPS_KEPT = 200;

/** The environment variable that holds the secret for the loop's deliveries. */
export function webhookSecretEnv({ forgeProvider }: Project, { on }: Loop): string {
  return on.webhook?.secretEnv ?? forgeProvider.webhooks.sharedSecretEnv;
}

export function isPolled(project: Project, loop: Loop): boolean {
  return loop.on.github !== undefined && !project.env[webhookSecretEnv(project, loop)];
}

/** Whether the loop fires on this event. It does not fire on pawl's own posts, actions and workflow. */
export async function shouldFireOn(
  project: Project,
  loop: Loop,
  name: string | undefined,
  event: ForgeEvent,
): Promise<boolean> {
  if (!isWantedEvent(loop.on.github?.events ?? [], name, event)) return false;
  if ((await isAboutOwnPost(project, event)) || (await isAboutOwnWorkflow(project, event))) return false;
  // A source decides for itself what is new, and after pawl's own push it has to look at CI.
  if (loop.source) return true;
  return !(await hasOwnAction(project.store, project.id, possibleOwnActionKeys(event)));
}

/** If the forge cannot be asked, a marked post counts as pawl's own, so that pawl never answers itself endlessly. */
async function isAboutOwnPost(project: Project, { post }: ForgeEvent): Promise<boolean> {
  if (!post || !isMarked(post)) return false;
  try {
    return await isOwnPost(await openProjectForge(project), post);
  } catch (error) {
    if (error instanceof PawlError) return true;
    throw error;
  }
}

/** If the forge cannot be asked, the check counts as somebody else's. A webhook's run starts no run of pawl's workflow. */
async function isAboutOwnWorkflow(project: Project, { isFromOwnWorkflow, checkSuite }: ForgeEvent): Promise<boolean> {
  if (isFromOwnWorkflow) return true;
  if (checkSuite === undefined) return false;
  try {
    const { workflows } = await openProjectForge(project);
    return (await workflows?.isOwnCheckSuite?.(checkSuite)) ?? false;
  } catch (error) {
    if (error instanceof PawlError) return false;
    throw error;
  }
}

/**
 * A forge does not send a failed delivery again, so events are lost while no server runs. A loop's source can find what
 * they were about, so each such loop that has fired before fires once when the server starts.
 */
export async function catchUpOnDeliveries(project: Project): Promise<void> {
  for (const { loop } of project.catalog.definitions) {
    if (!loop.on.github || !loop.source || loop.missed === 'skip' || isPolled(project, loop)) continue;
    const key = toLoopKey(project, loop.name);
    const item = { id: `restart-${Date.now()}`, title: 'Missed deliveries', revision: '' };
    await project.store.lockedTransaction(async (db) => {
      const { state } = await readLoop(db, key);
      if (state.firedAt !== undefined) await addTrigger(db, key, { kind: 'delivery', item });
    });
  }
}

/** For an item that was made from an event: why it may not steer an agent. Undefined if it may. */
export async function whyUntrusted(project: Project, { data = {} }: Item): Promise<string | undefined> {
  const { comment } = project.forgeProvider.webhooks.readEvent(data);
  if (!comment || comment.association === 'owner' || comment.association === 'collaborator') return undefined;
  const forge = await openProjectForge(project);
  if (await canAuthorWrite(forge, comment)) return undefined;
  const [omission] = forge.omissions.values();
  return omission ?? 'It is a comment by somebody who cannot write to the repository.';
}

/** The first poll only records the current state. Events that happen during a pause are found after the pause. */
export async function pollForge(project: Project, loop: Loop): Promise<void> {
  const key = toLoopKey(project, loop.name);
  const [{ state }, all] = await project.store.withRetry(
    async (db) => [await readLoop(db, key), await readPauseSwitch(db)] as const,
  );
  if (whyHalted(loop, state, all, Date.now())) return;
  try {
    const forge = await openProjectForge(project);
    const names = new Set(loop.on.github?.events.map((name) => name.replace(/\..*/, '')));
    for (const name of names)
      await storeNewEvents(project, loop, name, await forge.pollEvents(name), state.seen?.[name]);
    const omissions = [...forge.omissions].map(([item, text]) => ({ kind: 'skipped' as const, item, text }));
    await recordNotes(project, loop.name, omissions);
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    await recordNotes(project, loop.name, [{ kind: 'failed', text: `Polling failed. ${errorMessage(error)}` }]);
  }
}

async function storeNewEvents(
  project: Project,
  loop: Loop,
  name: string,
  polled: readonly PolledEvent[],
  seen: string[] | undefined,
): Promise<void> {
  const key = toLoopKey(project, loop.name);
  const fullStamp = ({ stamp, changeStamp }: PolledEvent): string =>
    loop.source && changeStamp ? `${stamp}-${changeStamp}` : stamp;
  const unseen = seen ? polled.filter((each) => !seen.includes(fullStamp(each))) : [];
  const items: Item[] = [];
  for (const each of unseen.reverse()) {
    const id = `${name}-${fullStamp(each)}`;
    if (loop.source) {
      // Polling cannot tell exactly which action happened, so any change fires the loop, and its source finds out.
      items.push({ id, title: name, revision: '' });
      continue;
    }
    const event = project.forgeProvider.webhooks.readEvent(each.payload);
    if (await shouldFireOn(project, loop, name, event)) items.push(eventToItem(id, name, event));
  }
  const stamps = [...new Set([...polled.map(fullStamp), ...(seen ?? [])])].slice(0, polled.length + OLD_STAMPS_KEPT);
  if (seen && JSON.stringify(stamps) === JSON.stringify(seen)) return;
  await project.store.lockedTransaction(async (db) => {
    for (const item of items) await addTrigger(db, key, { kind: 'delivery', item });
    const { state } = await readLoop(db, key);
    await changeState(db, key, { seen: { ...state.seen, [name]: stamps } });
  });
}
