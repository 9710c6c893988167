// One fire of a loop: resume its interrupted runs, find the work, and run it.

import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import type { LoopDefinition } from '../../config/loop/loop-file.ts';
import { describeLacks } from '../../core/forge/lacks.ts';
import type { RunState } from '../../core/journal/state.ts';
import { fireClaim } from '../../core/loops/admission.ts';
import { dayOf } from '../../core/loops/daily-budget.ts';
import { channelOf } from '../../core/loops/history/notice.ts';
import { hadNoEffect, loopRunStatus } from '../../core/loops/history/run-status.ts';
import type { Item } from '../../core/loops/item.ts';
import { BY_HAND_PREFIX } from '../../core/loops/item.ts';
import type { JobPlan, Skip, Trigger } from '../../core/loops/jobs.ts';
import { backlogOf, levelOf, whyHalted } from '../../core/loops/loop.ts';
import { errorMessage, InputError } from '../../core/shared/errors.ts';
import { claim } from '../../runs/driver/claims.ts';
import { changeState, readLoop, readPauseSwitch } from '../../store/tables/loops.ts';
import { finishTrigger, pendingTriggers, postponeTriggers } from '../../store/tables/triggers.ts';
import { listRemotes } from '../../workspace/git/remote.ts';
import { commentOnEnding, followRuns } from '../follow-up/follow-pr.ts';
import { queueLoopNotice, recordNotes } from '../follow-up/notify.ts';
import { recordResults } from '../follow-up/record-result.ts';
import { type Project, projectRepository, toLoopKey } from '../project.ts';
import type { Listing } from '../sources/index.ts';
import { dispatch } from './dispatch.ts';
import { findWork } from './find-work.ts';
import { listInterruptedRuns, recover } from './recover.ts';
import type { ClaimedFire, Skipped } from './types.ts';

const MAX_TRIGGERS_PER_FIRE = 200;
/** If the work for a delivery or a changed file could not start, its trigger is tried again after this long. */
const RETRY_MS = 30_000;

export interface FireResult {
  loop: string;
  runs: RunState[];
  skipped: Skip[];
  /** How many items needed nothing. */
  handled: number;
  /** The error that kept the fire from finding or starting work. The runs that it started before that still count. */
  error?: unknown;
  /** No trigger is left to be tried again. */
  complete: boolean;
}

export function fireByHand(project: Project, name: string): Promise<FireResult> {
  const { definition, error } = project.catalog.named(name);
  if (!definition) throw new InputError(error);
  return fire(project, definition, true);
}

/** Fires again for as long as a fire has run anything. An item's attempts and the daily budget limit that. */
export async function fireUntilEmpty(project: Project, name: string): Promise<FireResult> {
  const { definition } = project.catalog.named(name);
  if (definition && !definition.loop.source)
    throw new InputError(`The loop ${name} has no source, so it has no list of items to work off.`);
  const runs: RunState[] = [];
  for (;;) {
    const fired = await fireByHand(project, name);
    runs.push(...fired.runs);
    // A run that could not sign in, or hit a limit, would only do so again.
    const worked = fired.runs.some((run) => !['excused', 'capped', 'suspended', 'open'].includes(loopRunStatus(run)));
    if (!worked || fired.error !== undefined || project.observer.signal?.aborted) return { ...fired, runs };
    await project.catalog.refresh();
  }
}

/** Handles the loop's stored triggers. `byHand` adds a trigger for this fire. */
export async function fire(project: Project, definition: LoopDefinition, byHand = false): Promise<FireResult> {
  const { loop } = definition;
  const { store, runQueue } = project;
  const key = toLoopKey(project, loop.name);
  const fired: FireResult = { loop: loop.name, runs: [], skipped: [], handled: 0, complete: false };
  const queueEntry = await runQueue.enter(loop.priority, loop.level !== 'report', loop.source !== undefined);
  const began = Date.now();
  try {
    if (project.observer.signal?.aborted) return fired;
    if (byHand) await followRuns(project, loop.name);
    await recordResults(project, project.id, project.observer);
    const [{ state }, all] = await store.withRetry(
      async (db) => [await readLoop(db, key), await readPauseSwitch(db)] as const,
    );
    const halted = whyHalted(loop, state, all, began);
    const claimLease =
      halted === undefined ? await claim(store, key, [fireClaim(project.id, loop.name)]) : { error: halted };
    if ('error' in claimLease) {
      await recordSkips(project, fired, [{ item: '*', reason: claimLease.error }]);
      return fired;
    }
    try {
      await handleTriggers(
        { project, definition, level: levelOf(loop, state), queueEntry, loopClaim: claimLease },
        fired,
        byHand,
      );
    } finally {
      if (!fired.complete && !project.observer.signal?.aborted)
        await store.lockedTransaction((db) => postponeTriggers(db, key, began, Date.now() + RETRY_MS)).catch(() => {});
      await claimLease.release();
    }
    await recordResults(project, project.id, project.observer);
    return fired;
  } finally {
    runQueue.leave(queueEntry);
  }
}

async function handleTriggers(claimed: ClaimedFire, fired: FireResult, byHand: boolean): Promise<void> {
  const { project } = claimed;
  const { loop } = claimed.definition;
  const { store } = project;
  const key = toLoopKey(project, loop.name);
  const lacks = byHand && describeLacks(loop, project.forgeProvider);
  if (lacks) project.observer.onNote?.(loop.name, { kind: 'notice', text: lacks });
  for (const { run } of (await listInterruptedRuns(project)).filter((each) => each.loop === loop.name)) {
    // Release the place in the queue, so that other loops do not have to wait until the resumed run ends.
    project.runQueue.setBranches(claimed.queueEntry, []);
    const state = project.observer.signal?.aborted ? undefined : await recover(claimed, run);
    if (state) fired.runs.push(state);
  }
  const triggers = await store.withRetry((db) => pendingTriggers(db, key, MAX_TRIGGERS_PER_FIRE));
  if (byHand && (loop.source || !loop.on.handOff))
    triggers.push({
      kind: 'hand',
      item: { id: `${BY_HAND_PREFIX}${randomUUID().slice(0, 13)}`, title: 'Fired by hand', revision: '' },
    });
  fired.complete = triggers.length === 0;
  if (fired.complete) return;

  const retryIds = new Set<string>();
  let found: Item[] = [];
  try {
    const { sorted, listing } = await findWork(claimed, triggers);
    fired.handled = sorted.handled.length;
    await recordSkips(project, fired, sorted.skipped);
    found = sorted.jobs.flatMap(({ items }) => items);
    if (found.length > 0)
      await store.lockedTransaction((db) => changeState(db, key, { backlog: backlogOf(found, Date.now()) }));
    await runJobs({ ...claimed, listing }, sorted.jobs, fired, retryIds);
  } catch (error) {
    fired.error = error;
  }
  // After a shutdown, all triggers stay pending. The record of runs keeps a handled trigger from running twice.
  if (project.observer.signal?.aborted) {
    fired.error = undefined;
    return;
  }
  const staysPending = ({ kind, item }: Trigger): boolean => {
    if (kind === 'slot' || kind === 'hand') return false;
    if (fired.error !== undefined) return true;
    return loop.source ? retryIds.size > 0 : retryIds.has(item.id);
  };
  await store.lockedTransaction(async (db) => {
    for (const trigger of triggers.filter((each) => !staysPending(each))) await finishTrigger(db, key, trigger);
    await changeState(db, key, {
      backlog: backlogOf(
        found.filter(({ id }) => retryIds.has(id)),
        Date.now(),
      ),
    });
  });
  fired.complete = !triggers.some(staysPending);
  await recordError(claimed, fired.error);
}

/** Adds to `retryIds` the items that could not start for a temporary reason. After an error, no more jobs start. */
async function runJobs(
  claimed: ClaimedFire & { listing: Listing },
  jobs: JobPlan['jobs'],
  fired: FireResult,
  retryIds: Set<string>,
): Promise<void> {
  if (jobs.length === 0) return;
  const { project } = claimed;
  const { loop } = claimed.definition;
  const repository = await projectRepository(project);
  const firing = { ...claimed, repository, remote: (await listRemotes(repository)).get('origin') };
  const errors: unknown[] = [];
  const skips: Skip[] = [];
  // Set once a job is skipped for a reason that applies to all of the remaining jobs.
  let skipAll: Skipped | undefined;
  await pLimit(loop.concurrency).map(jobs, async (job) => {
    if (errors.length > 0) return;
    try {
      const outcome = skipAll ?? (await dispatch(firing, job));
      const ids = job.items.map(({ id }) => id);
      if (needsRetry(outcome)) for (const id of ids) retryIds.add(id);
      if ('skip' in outcome) {
        skips.push(...ids.map((item) => ({ item, reason: outcome.skip })));
        if (outcome.cause === 'loop' || outcome.cause === 'daily') skipAll ??= outcome;
        return;
      }
      fired.runs.push(outcome);
      await commentOnEnding(project, loop.name, outcome);
      await recordResults(project, project.id, project.observer);
    } catch (error) {
      errors.push(error);
    }
  });
  await recordSkips(project, fired, skips);
  if (errors.length > 0) throw errors[0];
}

function needsRetry(outcome: RunState | Skipped): boolean {
  return 'skip' in outcome ? outcome.cause !== 'item' : hadNoEffect(loopRunStatus(outcome));
}

function recordSkips(project: Project, fired: FireResult, skips: readonly Skip[]): Promise<void> {
  fired.skipped = fired.skipped.concat(skips);
  return recordNotes(
    project,
    fired.loop,
    skips.map(({ item, reason }) => ({ kind: 'skipped', item, text: reason })),
  );
}

async function recordError({ project, definition: { loop }, level }: ClaimedFire, error: unknown): Promise<void> {
  const key = toLoopKey(project, loop.name);
  const text = error === undefined ? undefined : errorMessage(error);
  await project.store.lockedTransaction(async (db) => {
    await changeState(db, key, { error: text });
    const topic = `failed-${loop.name}-${dayOf(Date.now(), project.catalog.shared.timezone)}`;
    if (text) await queueLoopNotice(db, key, channelOf(loop.permits, level), topic, text);
  });
  if (text) await recordNotes(project, loop.name, [{ kind: 'failed', text }]);
}
