// Runs that a crash or a shutdown cut off. Their loop goes on with them before it looks for anything new.

import type { RunState } from '../../core/journal/state.ts';
import { conflictOf } from '../../core/loops/admission.ts';
import { isBelow } from '../../core/loops/loop.ts';
import { InputError, OutsideError } from '../../core/shared/errors.ts';
import { isAlive } from '../../process/cleanup/owner.ts';
import { keepClaims, type Tenure } from '../../runs/driver/claims.ts';
import { closeRun, resumeRun } from '../../runs/lifecycle/control.ts';
import { readRun } from '../../runs/queries/runs.ts';
import { liveClaims, takeClaims } from '../../store/tables/claims.ts';
import { runsWith } from '../../store/tables/loop-runs.ts';
import { note } from '../follow-up/notify.ts';
import type { Project } from '../project.ts';
import { watcherOf } from './dispatch.ts';
import type { Begun } from './types.ts';

/** A run that pawl keeps dying under is given up. */
const CRASHES = 3;
const UNSEATED_MS = 60_000;

export async function cutOffRuns({ store, id }: Project): Promise<{ run: string; loop: string }[]> {
  const unfinished = await store.read((db) => runsWith(db, id, ['open', 'suspended']));
  const stored = await Promise.all(unfinished.map(({ run }) => store.find(run)));
  return unfinished.filter((_, at) => {
    const { driver, result } = stored[at] ?? {};
    // Temporal finds a worker for a run of the fleet, unless it was away when that run was queued.
    if (result?.fleet && !result.outcome)
      return (
        (result.state === 'queued' || !result.fleet.worker) && Date.now() - Date.parse(result.updatedAt) > UNSEATED_MS
      );
    return !driver || !isAlive(driver);
  });
}

/** Undefined if it cannot go on just now. */
export async function recover(begun: Begun, id: string): Promise<RunState | undefined> {
  const { project, level } = begun;
  const { loop } = begun.definition;
  const { state } = await readRun(project, id);
  try {
    if (state.fleet && !state.ending)
      return void (await (await import('../../runs/backends/fleet/submit.ts')).tellFleet(project, id, 'resume'));
    if (state.order && isBelow(level, state.order.level)) {
      const reason = `Its loop is no longer at ${state.order.level}.`;
      return await closeRun(project, id, { outcome: 'stopped', cause: 'superseded', reason });
    }
    if (state.crashes >= CRASHES)
      return await closeRun(project, id, {
        outcome: 'needs-human',
        reason: `It was interrupted ${CRASHES + 1} times.`,
      });
    const tenure = await project.turnstile.pass(begun.ticket, undefined, () => reclaim(project, state));
    if (typeof tenure === 'string') throw new OutsideError(tenure);
    return await resumeRun(project, id, { tenure }, watcherOf(project, loop.name)).finally(tenure.release);
  } catch (error) {
    if (!(error instanceof InputError || error instanceof OutsideError)) throw error;
    await note(project, loop.name, [{ kind: 'failed', text: `Run ${id} could not go on. ${error.message}` }]);
    return undefined;
  }
}

/** It waits for a place among the runs at once, as a new run does. */
async function reclaim(
  { store, catalog, observer, id: project }: Project,
  { id, order }: RunState,
): Promise<Tenure | string> {
  const { name: loop = '', claims = [] } = order?.loop ?? {};
  if (observer.signal?.aborted) return 'pawl is shutting down.';
  const answer = await store.write(async (db) => {
    const live = await liveClaims(db, ['work', 'item', 'branch']);
    const full =
      live.filter((claim) => claim.kind === 'work' && claim.project === project).length >= catalog.shared.maxRuns;
    return conflictOf(claims, live) ?? (full ? 'full' : takeClaims(db, { project, loop }, claims, id));
  });
  return typeof answer === 'number' ? keepClaims(store, answer, claims.length) : answer;
}
