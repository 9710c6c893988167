// One fire of a loop: go on with what was cut off, find the work, and run it.
import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import type { Definition } from '../../config/loop/loop-file.ts';
import type { RunState } from '../../core/journal/state.ts';
import { fireClaim } from '../../core/loops/admission.ts';
import { dayOf } from '../../core/loops/daily-budget.ts';
import { channelOf } from '../../core/loops/history/notice.ts';
import { cameToNothing, loopRunStatus } from '../../core/loops/history/run-status.ts';
import type { Item } from '../../core/loops/item.ts';
import type { Skip, Sorted, Trigger } from '../../core/loops/jobs.ts';
import { backlogOf, haltOf, levelOf } from '../../core/loops/loop.ts';
import { errorMessage, InputError } from '../../core/shared/errors.ts';
import { claim } from '../../runs/driver/claims.ts';
import { changeState, readLoop, readSwitch } from '../../store/tables/loops.ts';
import { finishTrigger, pendingTriggers, putOffTriggers } from '../../store/tables/triggers.ts';
import { remotesOf } from '../../workspace/git/remote.ts';
import { follow, tellAtOnce } from '../follow-up/follow-pr.ts';
import { announce, note } from '../follow-up/notify.ts';
import { settle } from '../follow-up/record-result.ts';
import { keyOf, type Project, projectRepository } from '../project.ts';
import type { Listing } from '../sources/index.ts';
import { dispatch } from './dispatch.ts';
import { findWork } from './find-work.ts';
import { cutOffRuns, recover } from './recover.ts';
import type { Begun, Skipped } from './types.ts';

const TRIGGERS_A_FIRE = 200;
/** A delivery or a change whose work could not start is looked at again after this long. */
const RETRY_MS = 30_000;

export interface Fired {
  loop: string;
  runs: RunState[];
  skipped: Skip[];
  /** How many items needed nothing. */
  handled: number;
  /** What kept it from finding or starting its work. Its runs up to then stand. */
  error?: unknown;
  /** It left no trigger to be tried again. */
  complete: boolean;
}

export function fireByHand(project: Project, name: string): Promise<Fired> {
  const { definition, fault } = project.catalog.named(name);
  if (!definition) throw new InputError(fault);
  return fire(project, definition, true);
}

/** Acts on the loop's stored triggers, and with `byHand` on one more. */
export async function fire(project: Project, definition: Definition, byHand = false): Promise<Fired> {
  const { loop } = definition;
  const { store, runQueue } = project;
  const key = keyOf(project, loop.name);
  const fired: Fired = { loop: loop.name, runs: [], skipped: [], handled: 0, complete: false };
  const ticket = await runQueue.enter(loop.priority, loop.level !== 'report', loop.source !== undefined);
  const began = Date.now();
  try {
    if (project.observer.signal?.aborted) return fired;
    if (byHand) await follow(project, loop.name);
    await settle(project, project.id, project.observer);
    const [{ state }, all] = await store.withRetry(
      async (db) => [await readLoop(db, key), await readSwitch(db)] as const,
    );
    const claimLease = haltOf(loop, state, all, began) ?? (await claim(store, key, [fireClaim(project.id, loop.name)]));
    if (typeof claimLease === 'string') {
      await skip(project, fired, [{ item: '*', reason: claimLease }]);
      return fired;
    }
    try {
      await work({ project, definition, level: levelOf(loop, state), ticket, tenure: claimLease }, fired, byHand);
    } finally {
      if (!fired.complete && !project.observer.signal?.aborted)
        await store.lockedTransaction((db) => putOffTriggers(db, key, began, Date.now() + RETRY_MS)).catch(() => {});
      await claimLease.release();
    }
    await settle(project, project.id, project.observer);
    return fired;
  } finally {
    runQueue.leave(ticket);
  }
}

async function work(begun: Begun, fired: Fired, byHand: boolean): Promise<void> {
  const {
    project,
    definition: { loop },
  } = begun;
  const { store } = project;
  const key = keyOf(project, loop.name);
  for (const { run } of (await cutOffRuns(project)).filter((each) => each.loop === loop.name)) {
    // Other loops do not wait for the whole of a run.
    project.runQueue.found(begun.ticket, []);
    const state = project.observer.signal?.aborted ? undefined : await recover(begun, run);
    if (state) fired.runs.push(state);
  }
  const triggers = await store.withRetry((db) => pendingTriggers(db, key, TRIGGERS_A_FIRE));
  if (byHand && (loop.source || !loop.on.handOff))
    triggers.push({
      kind: 'hand',
      item: { id: `hand-${randomUUID().slice(0, 13)}`, title: 'Fired by hand', revision: '' },
    });
  fired.complete = triggers.length === 0;
  if (fired.complete) return;

  const again = new Set<string>();
  let found: Item[] = [];
  try {
    const { sorted, listing } = await findWork(begun, triggers);
    fired.handled = sorted.handled.length;
    await skip(project, fired, sorted.skipped);
    found = sorted.jobs.flatMap(({ items }) => items);
    if (found.length > 0)
      await store.lockedTransaction((db) => changeState(db, key, { backlog: backlogOf(found, Date.now()) }));
    await runJobs({ ...begun, listing }, sorted.jobs, fired, again);
  } catch (error) {
    fired.error = error;
  }
  // After a shutdown every trigger stays. One that has had its run is known by that run.
  if (project.observer.signal?.aborted) {
    fired.error = undefined;
    return;
  }
  const owed = ({ kind, item }: Trigger): boolean =>
    kind !== 'slot' &&
    kind !== 'hand' &&
    (fired.error !== undefined || (loop.source ? again.size > 0 : again.has(item.id)));
  await store.lockedTransaction(async (db) => {
    for (const trigger of triggers.filter((each) => !owed(each))) await finishTrigger(db, key, trigger);
    await changeState(db, key, {
      backlog: backlogOf(
        found.filter(({ id }) => again.has(id)),
        Date.now(),
      ),
    });
  });
  fired.complete = !triggers.some(owed);
  await recordFault(begun, fired.error);
}

/** Adds to `again` the items that could not start for a reason that may pass. A fault lets no more jobs start. */
async function runJobs(
  begun: Begun & { listing: Listing },
  jobs: Sorted['jobs'],
  fired: Fired,
  again: Set<string>,
): Promise<void> {
  if (jobs.length === 0) return;
  const {
    project,
    definition: { loop },
  } = begun;
  const repository = await projectRepository(project);
  const firing = { ...begun, repository, remote: (await remotesOf(repository)).get('origin') };
  const faults: unknown[] = [];
  const skips: Skip[] = [];
  let general: Skipped | undefined;
  await pLimit(loop.concurrency).map(jobs, async (job) => {
    if (faults.length > 0) return;
    try {
      const outcome = general ?? (await dispatch(firing, job));
      const ids = job.items.map(({ id }) => id);
      if (isStillOwed(outcome)) for (const id of ids) again.add(id);
      if ('skip' in outcome) {
        skips.push(...ids.map((item) => ({ item, reason: outcome.skip })));
        general ??= ['loop', 'daily'].includes(outcome.cause) ? outcome : undefined;
        return;
      }
      fired.runs.push(outcome);
      await tellAtOnce(project, loop.name, outcome);
      await settle(project, project.id, project.observer);
    } catch (error) {
      faults.push(error);
    }
  });
  await skip(project, fired, skips);
  if (faults.length > 0) throw faults[0];
}

function isStillOwed(outcome: RunState | Skipped): boolean {
  return 'skip' in outcome ? outcome.cause !== 'item' : cameToNothing(loopRunStatus(outcome));
}

function skip(project: Project, fired: Fired, skips: readonly Skip[]): Promise<void> {
  fired.skipped = fired.skipped.concat(skips);
  return note(
    project,
    fired.loop,
    skips.map(({ item, reason }) => ({ kind: 'skipped', item, text: reason })),
  );
}

async function recordFault({ project, definition: { loop }, level }: Begun, error: unknown): Promise<void> {
  const key = keyOf(project, loop.name);
  const text = error === undefined ? undefined : errorMessage(error);
  await project.store.lockedTransaction(async (db) => {
    await changeState(db, key, { error: text });
    const topic = `failed-${loop.name}-${dayOf(Date.now(), project.catalog.shared.timezone)}`;
    if (text) await announce(db, key, channelOf(loop.permits, level), topic, text);
  });
  if (text) await note(project, loop.name, [{ kind: 'failed', text }]);
}
