// What a person can do to a run as it stands. The commands refuse by these rules, and the board offers by them.
import { hasActed } from '../actions/flow.ts';
import type { RunState } from '../journal/state.ts';
import { UNMET } from './card.ts';
import { EXIT_CODES, type RunResult } from './result.ts';

export interface Offers {
  approve: boolean;
  reject: boolean;
  resume: boolean;
  /** With `resume`, or alone while it is going on. */
  note: boolean;
  stop: boolean;
  takeover: boolean;
}

/** It has met its goal or written its report, and can go no further. */
export function isFinished({ ending }: RunState): boolean {
  return ending !== undefined && EXIT_CODES[ending.outcome] === 0;
}

/** A person's word on it only adds to its loop's record. */
export function isLoopResult({ order, ending }: RunState): boolean {
  return order?.loop !== undefined && (ending?.outcome === 'met' || ending?.outcome === 'reported');
}

/** A person may say that it is no good, for the record. The board asks for that only of a loop's result. */
export function isResult({ ending, parent }: RunState): boolean {
  return !parent && (ending?.outcome === 'met' || ending?.outcome === 'reported');
}

/** Rejecting it ends it. */
export function awaitsPerson({ ending }: RunState): boolean {
  return ending?.outcome === 'needs-human' || ending?.cause === 'shutdown';
}

/** Rejecting it says that a person has seen it, and will not send it on. */
export function endedUnmet({ ending, order }: RunState): boolean {
  return ending !== undefined && UNMET.includes(ending.outcome) && !order?.loop;
}

export function takeoverObstacle(state: RunState): string | undefined {
  const { id, parent, order, baseline, goal, choice } = state;
  if (parent) return `It is part of run ${parent.run}. Take that over.`;
  if (state.fleet) return 'Its worktree is on a worker. Stop it, and work from its change with pawl apply.';
  if (order?.job === 'report') return 'It only writes a report.';
  if (isFinished(state) || hasActed(state)) return `Its work is finished. To go on from there: pawl apply ${id}`;
  if (!baseline) return 'It has not run its checks for a baseline yet.';
  const undecided = (goal.fanout ?? 1) > 1 && !goal.plan && !choice;
  return undecided ? 'Its candidates have no one worktree until a winner is chosen.' : undefined;
}

export function offersOf(state: RunState, result: RunResult): Offers {
  const { parent, ending, opinion, handedOver = false } = state;
  const live = result.state === 'running' || result.state === 'waiting';
  const unjudged = isLoopResult(state) && !opinion;
  const resume = !parent && !live && !isFinished(state);
  return {
    approve: !parent && (unjudged || ending?.approval !== undefined),
    reject: !parent && !handedOver && (unjudged || awaitsPerson(state) || (endedUnmet(state) && !opinion)),
    resume,
    note: live || (resume && !hasActed(state)),
    stop: !ending || handedOver,
    takeover: takeoverObstacle(state) === undefined,
  };
}
