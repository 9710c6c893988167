// What a person can do to a run as it stands. The commands refuse by these rules, and the board offers by them.

import { hasActed } from '../actions/flow.ts';
import { endingOf, isHeldByPerson } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { awaitsPerson, endedUnmet, isFinished, isLoopResult, takeoverObstacle } from '../run/command-conditions.ts';
import type { RunResult } from './result.ts';

export interface AllowedCommands {
  approve: boolean;
  reject: boolean;
  resume: boolean;
  /** With `resume`, or alone while it is going on. */
  note: boolean;
  stop: boolean;
  takeover: boolean;
}

export function allowedCommands(state: RunState, result: RunResult): AllowedCommands {
  const { parent } = state.spec;
  const { opinion } = state.delivery;
  const ending = endingOf(state);
  const handedOver = isHeldByPerson(state);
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
