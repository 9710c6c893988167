// Which commands a person can give a run in its current state. The commands are refused by the same rules, so the board
// only offers what would be accepted.

import { hasActed } from '../actions/flow.ts';
import { endingOf, isHeldByPerson } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { awaitsPerson, endedUnmet, isFinished, isLoopResult, takeoverObstacle } from '../run/command-conditions.ts';
import type { RunResult } from './result.ts';

export interface AllowedCommands {
  approve: boolean;
  reject: boolean;
  resume: boolean;
  /** A note can be sent together with `resume`, or alone while the run is live. */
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
  const awaitsOpinion = isLoopResult(state) && !opinion;
  const resume = !parent && !live && !isFinished(state);
  return {
    approve: !parent && (awaitsOpinion || ending?.approval !== undefined),
    reject: !parent && !handedOver && (awaitsOpinion || awaitsPerson(state) || (endedUnmet(state) && !opinion)),
    resume,
    note: live || (resume && !hasActed(state)),
    stop: !ending || handedOver,
    takeover: takeoverObstacle(state) === undefined,
  };
}
