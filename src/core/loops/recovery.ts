// What a loop does about its runs that a crash or a shutdown interrupted.

import type { Ending } from '../journal/ending.ts';
import { endingOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { endingAfterCrashes } from '../run/crashes.ts';
import type { RunResult } from '../views/result.ts';
import type { Level } from './loop.ts';
import { isBelow } from './loop.ts';

/** How long a run of the fleet may wait for a worker before Temporal is told about it again. */
const UNTAKEN_MS = 60_000;

/** Whether an unfinished run needs its loop to continue it. `driven` says that a live process has the run. */
export function needsRecovery(result: RunResult | undefined, driven: boolean, now: number): boolean {
  if (!result?.fleet || result.outcome) return !driven;
  // Temporal finds a worker for a run of the fleet, unless it was unreachable when the run was queued.
  const untaken = result.state === 'queued' || !result.fleet.worker;
  return untaken && now - Date.parse(result.updatedAt) > UNTAKEN_MS;
}

export type Recovery =
  | { kind: 'leave' }
  | { kind: 'signal-fleet' }
  | { kind: 'stop' }
  | { kind: 'close'; ending: Ending }
  | { kind: 'resume' };

/** `level` is the level that the loop is at now. */
export function decideRecovery(state: RunState, level: Level): Recovery {
  const { fleet, assignment } = state.spec;
  const ending = endingOf(state);
  // A person may have rejected it, stopped it or taken it over since it was found interrupted.
  if (ending && ending.cause !== 'shutdown') return { kind: 'leave' };
  if (fleet && !ending) return { kind: 'signal-fleet' };
  // The process died before it had carried out a person's stop. A resume would cancel that stop.
  const { stop } = state.steering;
  if (stop && !stop.cause) return { kind: 'stop' };
  if (assignment && isBelow(level, assignment.level)) {
    const reason = `Its loop is no longer at ${assignment.level}.`;
    return { kind: 'close', ending: { outcome: 'stopped', cause: 'superseded', reason } };
  }
  const givenUp = endingAfterCrashes(state);
  return givenUp ? { kind: 'close', ending: givenUp } : { kind: 'resume' };
}
