// Runs that a crash or a shutdown interrupted. Their loop resumes them before it looks for new work.

import type { RunState } from '../../core/journal/state.ts';
import { findClaimConflict, isFull } from '../../core/loops/admission.ts';
import { levelOf, whyHalted } from '../../core/loops/loop.ts';
import { decideRecovery, needsRecovery } from '../../core/loops/recovery.ts';
import { errorCode, OutsideError, PawlError } from '../../core/shared/errors.ts';
import { type ClaimLease, keepClaims } from '../../runs/driver/claims.ts';
import { resumeRun } from '../../runs/lifecycle/control.ts';
import { carryOutStop, closeRun } from '../../runs/lifecycle/stop.ts';
import { isDriven, readRun } from '../../runs/queries/runs.ts';
import { liveClaims, takeClaims } from '../../store/tables/claims.ts';
import { runsWithStatus } from '../../store/tables/loop-runs.ts';
import { readLoop, readPauseSwitch } from '../../store/tables/loops.ts';
import { recordNotes } from '../follow-up/notify.ts';
import type { Project } from '../project.ts';
import { createWatcher, whyFireIsOver } from './dispatch.ts';
import type { ClaimedFire } from './types.ts';

export async function listInterruptedRuns({ store, id }: Project): Promise<{ run: string; loop: string }[]> {
  const unfinished = await store.withRetry((db) => runsWithStatus(db, id, ['open', 'suspended']));
  const stored = await Promise.all(unfinished.map(({ run }) => store.find(run)));
  return unfinished.filter((_, at) => needsRecovery(stored[at]?.result, isDriven(stored[at]), Date.now()));
}

/** Undefined if the run cannot be resumed right now. */
export async function recover(claimed: ClaimedFire, id: string): Promise<RunState | undefined> {
  const { project, level } = claimed;
  const { loop } = claimed.definition;
  const { state } = await readRun(project, id);
  const recovery = decideRecovery(state, level);
  if (recovery.kind === 'leave') return undefined;
  try {
    if (recovery.kind === 'signal-fleet') {
      const { signalFleet } = await import('../../runs/backends/fleet/submit.ts');
      await signalFleet(project, id, 'resume');
      return undefined;
    }
    if (recovery.kind === 'stop') return await carryOutStop(project, id, createWatcher(project, loop.name));
    if (recovery.kind === 'close') return await closeRun(project, id, recovery.ending);
    const claimLease = await project.runQueue.waitForTurn(claimed.queueEntry, undefined, () => reclaim(claimed, state));
    if ('error' in claimLease) throw new OutsideError(claimLease.error);
    // The wait for a turn can be long, and a person may decide about the run meanwhile.
    const options = { claimLease, seen: new Date(state.time.updatedAt).toISOString() };
    return await resumeRun(project, id, options, createWatcher(project, loop.name)).finally(claimLease.release);
  } catch (error) {
    if (errorCode(error) === 'run-changed') return recover(claimed, id);
    if (!(error instanceof PawlError)) throw error;
    await recordNotes(project, loop.name, [{ kind: 'failed', text: `Run ${id} could not go on. ${error.message}` }]);
    return undefined;
  }
}

/** Takes the run's claims again. Like a new run, it has to wait while `maxRuns` is reached. */
async function reclaim(claimed: ClaimedFire, state: RunState): Promise<ClaimLease | { error: string } | 'full'> {
  const { store, catalog, id: project } = claimed.project;
  const { loop: written } = claimed.definition;
  const { name: loop = '', claims = [] } = state.spec.assignment?.loop ?? {};
  const over = whyFireIsOver(claimed);
  if (over) return { error: over };
  const answer = await store.lockedTransaction(async (db) => {
    // The loop may have been paused or lowered during the wait.
    const { state: now } = await readLoop(db, { project, loop });
    const halted = whyHalted(written, now, await readPauseSwitch(db), Date.now());
    if (halted) return { error: halted };
    const recovery = decideRecovery(state, levelOf(written, now));
    if (recovery.kind === 'close') return { error: recovery.ending.reason };
    const live = await liveClaims(db, ['work', 'item', 'branch']);
    const conflict = findClaimConflict(claims, live);
    if (conflict) return { error: conflict };
    if (isFull(live, project, catalog.shared.maxRuns)) return 'full';
    return takeClaims(db, { project, loop }, claims, state.id);
  });
  return typeof answer === 'number' ? keepClaims(store, answer, claims.length) : answer;
}
