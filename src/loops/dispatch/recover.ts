// Runs that a crash or a shutdown cut off. Their loop goes on with them before it looks for anything new.

import type { RunState } from '../../core/journal/state.ts';
import { conflictOf, isFull } from '../../core/loops/admission.ts';
import { needsRecovery, recoveryOf } from '../../core/loops/recovery.ts';
import { OutsideError, PawlError } from '../../core/shared/errors.ts';
import { isAlive } from '../../process/cleanup/owner.ts';
import { type ClaimLease, keepClaims } from '../../runs/driver/claims.ts';
import { closeRun, resumeRun } from '../../runs/lifecycle/control.ts';
import { readRun } from '../../runs/queries/runs.ts';
import { liveClaims, takeClaims } from '../../store/tables/claims.ts';
import { runsWith } from '../../store/tables/loop-runs.ts';
import { note } from '../follow-up/notify.ts';
import type { Project } from '../project.ts';
import { watcherOf } from './dispatch.ts';
import type { Begun } from './types.ts';

export async function cutOffRuns({ store, id }: Project): Promise<{ run: string; loop: string }[]> {
  const unfinished = await store.withRetry((db) => runsWith(db, id, ['open', 'suspended']));
  const stored = await Promise.all(unfinished.map(({ run }) => store.find(run)));
  return unfinished.filter((_, at) => {
    const { driver, result } = stored[at] ?? {};
    return needsRecovery(result, driver !== undefined && isAlive(driver), Date.now());
  });
}

/** Undefined if it cannot go on just now. */
export async function recover(begun: Begun, id: string): Promise<RunState | undefined> {
  const { project, level } = begun;
  const { loop } = begun.definition;
  const { state } = await readRun(project, id);
  const recovery = recoveryOf(state, level);
  try {
    if (recovery.kind === 'signal-fleet') {
      const { signalFleet } = await import('../../runs/backends/fleet/submit.ts');
      await signalFleet(project, id, 'resume');
      return undefined;
    }
    if (recovery.kind === 'close') return await closeRun(project, id, recovery.ending);
    const claimLease = await project.runQueue.pass(begun.ticket, undefined, () => reclaim(project, state));
    if (typeof claimLease === 'string') throw new OutsideError(claimLease);
    return await resumeRun(project, id, { claimLease }, watcherOf(project, loop.name)).finally(claimLease.release);
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    await note(project, loop.name, [{ kind: 'failed', text: `Run ${id} could not go on. ${error.message}` }]);
    return undefined;
  }
}

/** It waits for a place among the runs at once, as a new run does. */
async function reclaim(
  { store, catalog, observer, id: project }: Project,
  state: RunState,
): Promise<ClaimLease | string> {
  const { name: loop = '', claims = [] } = state.spec.assignment?.loop ?? {};
  if (observer.signal?.aborted) return 'pawl is shutting down.';
  const answer = await store.lockedTransaction(async (db) => {
    const live = await liveClaims(db, ['work', 'item', 'branch']);
    const full = isFull(live, project, catalog.shared.maxRuns);
    return conflictOf(claims, live) ?? (full ? 'full' : takeClaims(db, { project, loop }, claims, state.id));
  });
  return typeof answer === 'number' ? keepClaims(store, answer, claims.length) : answer;
}
