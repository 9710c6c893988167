// Which commands a person can give a run in its current state. The commands are refused by the same rules, so the board
// only offers what would be accepted.

import { hasActed } from '../actions/flow.ts';
import { onlyJudges } from '../journal/run-kind.ts';
import { awaitsWork, endingOf, isHeldByPerson } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import {
  awaitsPerson,
  endedUnmet,
  isFinished,
  isLoopResult,
  isOvertaken,
  isReady,
  mayRetryPush,
  takeoverObstacle,
} from '../run/command-conditions.ts';
import { whyNotRevisable } from '../run/revise.ts';
import type { RunResult } from './result.ts';

export interface AllowedCommands {
  approve: boolean;
  reject: boolean;
  resume: boolean;
  /** A note can be sent together with `resume`, or alone while the run is live. */
  note: boolean;
  stop: boolean;
  takeover: boolean;
  /** `land` goes with `pr`. */
  land: boolean;
  revise: boolean;
}

export function allowedCommands(state: RunState, result: RunResult): AllowedCommands {
  const { parent, landing } = state.spec;
  const { opinion } = state.delivery;
  const ending = endingOf(state);
  const handedOver = isHeldByPerson(state);
  const live = result.state === 'running' || result.state === 'waiting';
  const awaitsOpinion = isLoopResult(state) && !opinion;
  const hasNoUse = awaitsWork(state) || (onlyJudges(state.spec) && (ending?.outcome === 'failed' || ending?.approval));
  const resume =
    !parent && !landing && !live && !hasNoUse && !isFinished(state) && (!isOvertaken(state) || mayRetryPush(state));
  return {
    approve: !parent && (awaitsOpinion || ending?.approval !== undefined),
    reject:
      !parent &&
      !landing &&
      !handedOver &&
      (awaitsOpinion || isReady(state) || awaitsPerson(state) || (endedUnmet(state) && !opinion)),
    resume,
    note: !landing && !onlyJudges(state.spec) && (live || (resume && !hasActed(state) && !isOvertaken(state))),
    stop: !ending || handedOver,
    takeover: takeoverObstacle(state) === undefined,
    land: isReady(state),
    revise: !parent && isFinished(state) && whyNotRevisable(state) === undefined,
  };
}
