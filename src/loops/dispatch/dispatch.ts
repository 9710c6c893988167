// Runs one job: takes its claims, prepares its run, and waits for the run to end.

import { addressKey } from '../../core/git/repository-id.ts';
import type { Action } from '../../core/journal/action.ts';
import type { Ending } from '../../core/journal/ending.ts';
import type { RunState } from '../../core/journal/state.ts';
import { type Admission, admit, type ClaimRequest, claimsFor } from '../../core/loops/admission.ts';
import { dailyCapsFor, dayOf } from '../../core/loops/daily-budget.ts';
import { channelOf } from '../../core/loops/history/notice.ts';
import type { PlannedJob } from '../../core/loops/jobs.ts';
import type { Loop } from '../../core/loops/loop.ts';
import { whyActionWithdrawn } from '../../core/loops/safeguards.ts';
import { type ClaimLease, keepClaims } from '../../runs/driver/claims.ts';
import type { Watcher } from '../../runs/host.ts';
import type { PreparedRun } from '../../runs/lifecycle/prepare-run.ts';
import { launch } from '../../runs/lifecycle/start.ts';
import { closeRun } from '../../runs/lifecycle/stop.ts';
import { takeClaims } from '../../store/tables/claims.ts';
import { readLoop } from '../../store/tables/loops.ts';
import { queueLoopNotice } from '../follow-up/notify.ts';
import { type Project, toLoopKey } from '../project.ts';
import { readSituation, withCaps } from './admission-facts.ts';
import { prepareJob } from './prepare-job.ts';
import type { ClaimedFire, FireContext, Skipped } from './types.ts';

const SUPERSEDED: Ending = {
  outcome: 'stopped',
  cause: 'superseded',
  reason: 'A later run on the item took its place.',
};

export async function dispatch(firing: FireContext, work: PlannedJob): Promise<RunState | Skipped> {
  const { project, definition, level, queueEntry } = firing;
  const { loop } = definition;
  const claims = claimsFor(loop, level, work, { project: project.id, remote: remoteKey(firing) });
  const claimLease = await project.runQueue.waitForTurn(queueEntry, work.branch, () =>
    admitAndClaim(firing, claims, work.supersedes),
  );
  if ('skip' in claimLease) return claimLease;
  try {
    const prepared = await prepareJob(firing, work, claims);
    if ('skip' in prepared) return prepared;
    // Closing fails for a run that a person is working on right now. That run is left to them.
    for (const run of work.supersedes) await closeRun(project, run, SUPERSEDED).catch(() => {});
    return await launch(project, withPayerCaps(prepared, loop), createWatcher(project, loop.name), claimLease);
  } finally {
    await claimLease.release();
    project.runQueue.wake();
  }
}

/** The daily caps depend on who pays, which is only known once the run is prepared. */
function withPayerCaps(prepared: PreparedRun, loop: Loop): PreparedRun {
  const { order, accounts } = prepared;
  if (!order?.loop) return prepared;
  const daily = { ...order.loop.daily, loop: dailyCapsFor(loop, accounts) };
  return { ...prepared, order: { ...order, loop: { ...order.loop, daily } } };
}

export function createWatcher(project: Project, name: string): Watcher {
  const { observer } = project;
  return {
    signal: observer.signal,
    suspends: true,
    onStart: (state) => observer.onRun?.(name, state),
    onEvent: (entry, state) => observer.onEvent?.(name, entry, state),
    whyNotAllowed: (action) => readWithdrawalReason(project, name, action),
  };
}

/** Why the loop, as it is now, no longer allows an action. */
export async function readWithdrawalReason(
  project: Project,
  name: string,
  action: Action,
): Promise<string | undefined> {
  const { state } = await project.store.withRetry((db) => readLoop(db, toLoopKey(project, name)));
  return whyActionWithdrawn((await project.catalog.latest(name))?.loop, state, action);
}

function remoteKey({ remote, project }: FireContext): string {
  return remote === undefined || remote.startsWith('.') ? project.id : addressKey(remote);
}

/** Why a fire may neither start nor resume another run. */
export function whyFireIsOver({ project, definition }: ClaimedFire): string | undefined {
  if (project.observer.signal?.aborted) return 'pawl is shutting down.';
  return project.catalog.isCurrent(definition) ? undefined : 'The loop has changed, and the next fire takes this up.';
}

/** Checks and claims in one transaction, so that only one process gets a claim, or the last run of the day's budget. */
async function admitAndClaim(
  firing: FireContext,
  claims: ClaimRequest[],
  supersedes: readonly string[],
): Promise<ClaimLease | Skipped | 'full'> {
  const { project, definition, level } = firing;
  const { store, catalog } = project;
  const { loop } = definition;
  const over = whyFireIsOver(firing);
  if (over) return { skip: over, cause: 'loop' };
  if (!(await firing.loopClaim.renew())) return { skip: 'Another fire has taken the loop over.', cause: 'loop' };
  const key = toLoopKey(project, loop.name);
  const answer = await store.lockedTransaction(async (db): Promise<number | Exclude<Admission, 'admitted'>> => {
    const situation = await readSituation(db, project, loop, supersedes);
    const admission = admit(await withCaps(db, project, loop), level, catalog.shared, claims, situation);
    if (admission === 'admitted') return takeClaims(db, key, claims);
    if (admission !== 'full' && admission.cause === 'daily') {
      const topic = `daily-${loop.name}-${dayOf(Date.now(), catalog.shared.timezone)}`;
      await queueLoopNotice(db, key, channelOf(loop.permits, level), topic, `${admission.skip} It goes on tomorrow.`);
    }
    return admission;
  });
  return typeof answer === 'number' ? keepClaims(store, answer, claims.length) : answer;
}
