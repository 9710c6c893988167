// One job, from the asking for its claims to the end of its run.
import type { Definition } from '../config/loop-file.ts';
import type { Snapshot } from '../core/checkpoint.ts';
import { OutsideError } from '../core/errors.ts';
import type { Ending } from '../core/events.ts';
import { type Admission, admit, claimsFor, holds, type Situation, type Wanted } from '../core/loops/admission.ts';
import { dayOf } from '../core/loops/daily.ts';
import { refOf } from '../core/loops/item.ts';
import type { Level, Loop } from '../core/loops/loop.ts';
import { channelOf } from '../core/loops/notice.ts';
import { type Rendered, render } from '../core/loops/template.ts';
import type { Work } from '../core/loops/work.ts';
import type { Order } from '../core/order.ts';
import type { RunState } from '../core/state.ts';
import { closeRun } from '../runs/control.ts';
import { draftRun } from '../runs/draft.ts';
import type { Watcher } from '../runs/host.ts';
import { launch } from '../runs/start.ts';
import { keepClaims, type Tenure } from '../runs/tenure.ts';
import { runsWith, spentOn } from '../store/books.ts';
import { liveClaims, takeClaims } from '../store/claims.ts';
import { readLoop, readSwitch } from '../store/loops.ts';
import type { Db } from '../store/schema.ts';
import { gitIn } from '../workspace/git.ts';
import { fetchRef, snapshotOf } from '../workspace/remote.ts';
import type { Repository } from '../workspace/repository.ts';
import { announce } from './notes.ts';
import { keyOf, type Project } from './project.ts';
import type { Ticket } from './turnstile.ts';

const SUPERSEDED: Ending = {
  outcome: 'stopped',
  cause: 'superseded',
  reason: 'A later run on the item took its place.',
};

/** What the jobs of one fire share. */
export interface Firing {
  project: Project;
  definition: Definition;
  level: Level;
  ticket: Ticket;
  /** The claim on the loop itself. */
  tenure: Tenure;
  repository: Repository;
  /** The address of `origin`, if there is one. */
  remote?: string;
}

/** What is wrong with the `item` itself does not pass. */
export type Skipped = { skip: string; cause: 'item' | 'claim' | 'loop' | 'daily' };

export async function dispatch(firing: Firing, work: Work): Promise<RunState | Skipped> {
  const { project, definition, level, ticket } = firing;
  const { loop } = definition;
  const rendered = render(loop.text, loop.name, work.items, loop.digest);
  const claims = claimsFor(loop, level, work, { project: project.id, remote: remoteKey(firing) });
  if ('fault' in rendered) return { skip: rendered.fault, cause: 'item' };
  const tenure = await project.turnstile.pass(ticket, work.branch, () => enter(firing, claims));
  if ('skip' in tenure) return tenure;
  try {
    const base = work.uncommitted ? undefined : await baseOf(firing, work.branch);
    if (base && 'skip' in base) return base;
    const order = await orderOf(firing, work, rendered, claims);
    const draft = await draftRun(project.place, project.env, contractOf(definition, order), base);
    // One that a person has in hand at this moment is theirs.
    for (const run of work.supersedes) await closeRun(project, run, SUPERSEDED).catch(() => {});
    const goal = { ...draft.goal, text: rendered.text };
    return await launch(project, { ...draft, goal, order }, watcherOf(project, loop.name), tenure);
  } finally {
    await tenure.release();
    project.turnstile.turn();
  }
}

export function watcherOf({ observer }: Project, loop: string): Watcher {
  return {
    signal: observer.signal,
    suspends: true,
    onStart: (state) => observer.onRun?.(loop, state),
    onEvent: (entry, state) => observer.onEvent?.(loop, entry, state),
  };
}

/** The same for every way of writing one repository's address. */
function remoteKey({ remote, project }: Firing): string {
  const address = remote?.replace(/^[a-z+]+:\/\/|[^/@]*@/g, '').replace(/(\.git)?\/*$/, '');
  if (address === undefined || address.startsWith('.')) return project.id;
  return address.startsWith('/') ? address : address.replace(/:(\d+\/)?/, '/').toLowerCase();
}

/** Looks and takes in one write, so that of all the processes that ask, one gets a claim or the day's last run. */
async function enter(firing: Firing, claims: Wanted[]): Promise<Tenure | Skipped | 'full'> {
  const { project, definition, level } = firing;
  const { store, catalog, observer } = project;
  const { loop } = definition;
  const skip =
    (observer.signal?.aborted && 'pawl is shutting down.') ||
    (!catalog.isCurrent(definition) && 'The loop has changed, and the next fire takes this up.') ||
    (!(await firing.tenure.renew()) && 'Another fire has taken the loop over.');
  if (skip) return { skip, cause: 'loop' };
  const key = keyOf(project, loop.name);
  const answer = await store.write(async (db): Promise<number | Exclude<Admission, 'admitted'>> => {
    const admission = admit(loop, level, catalog.shared, claims, await situationOf(db, project, loop));
    if (admission === 'admitted') return takeClaims(db, key, claims);
    if (admission !== 'full' && admission.cause === 'daily') {
      const topic = `daily-${loop.name}-${dayOf(Date.now(), catalog.shared.timezone)}`;
      await announce(db, key, channelOf(loop.permits, level), topic, `${admission.skip} It goes on tomorrow.`);
    }
    return admission;
  });
  return typeof answer === 'number' ? keepClaims(store, answer, claims.length) : answer;
}

async function situationOf(db: Db, project: Project, loop: Loop): Promise<Situation> {
  const { catalog, id } = project;
  const now = Date.now();
  const [waiting, open] = [await runsWith(db, id, ['waiting']), await runsWith(db, id, ['open'])];
  const of = (name: string, runs: { loop: string }[]): number => runs.filter((run) => run.loop === name).length;
  const holders: Situation['holders'] = [];
  for (const { loop: other } of catalog.definitions.filter((each) => holds(each.loop, loop))) {
    const { state } = await readLoop(db, keyOf(project, other.name));
    holders.push({ loop: other, state, unfinished: of(other.name, [...waiting, ...open]) });
  }
  return {
    ...{ now, holders, project: id, all: await readSwitch(db) },
    state: (await readLoop(db, keyOf(project, loop.name))).state,
    live: await liveClaims(db, ['work', 'item', 'branch']),
    spent: await spentOn(db, keyOf(project, loop.name), dayOf(now, catalog.shared.timezone)),
    waiting: { loop: of(loop.name, waiting), all: waiting.length },
  };
}

/** The tip of the branch on `origin`. With no `origin` it is the local one's, and with no branch the checkout's HEAD. */
async function baseOf(
  { project, repository, remote }: Firing,
  branch: string | undefined,
): Promise<Snapshot | Skipped> {
  const ref = `refs/heads/${branch}`;
  if (branch && remote)
    return (await fetchRef(repository, ref)) ?? { skip: `origin has no branch ${branch}.`, cause: 'item' };
  const git = gitIn(project.place.checkout, project.env);
  const found = (branch && (await snapshotOf(git, ref))) || (await snapshotOf(git, 'HEAD'));
  if (!found) throw new OutsideError('The repository has no commit for a loop to start from.');
  return found;
}

async function orderOf(firing: Firing, work: Work, { brief }: Rendered, claims: Wanted[]): Promise<Order> {
  const { project, level, remote } = firing;
  const { loop } = firing.definition;
  const { daily, timezone } = project.catalog.shared;
  const { memory } = await project.store.read((db) => readLoop(db, keyOf(project, loop.name)));
  return {
    ...{ level, brief, permits: loop.permits, items: work.items.map(refOf) },
    job: loop.edits && level !== 'report' ? 'edit' : 'report',
    branch: remote && work.branch,
    loop: {
      ...{ project: project.id, name: loop.name, written: loop.level, env: loop.env, memory, timezone, claims },
      daily: { loop: loop.daily, all: daily },
    },
  };
}

/** A report proves nothing. It gets the checks' results only where the loop is one that would have to pass them. */
function contractOf(
  { loop, keys, holdoutFiles }: Definition,
  { job }: Order,
): Pick<Definition, 'keys' | 'holdoutFiles'> {
  if (job === 'edit') return { keys, holdoutFiles };
  const unproven = { verifier: 'none', verifierSkill: undefined, repair: undefined, holdouts: [] };
  return { keys: { ...keys, ...unproven, ...(!loop.edits && { checks: [], metrics: [] }) }, holdoutFiles };
}
