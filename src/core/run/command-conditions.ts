// The conditions under which a run takes a person's commands. `commands.ts` refuses by them, and the board offers by them.

import { hasActed } from '../actions/flow.ts';
import { EXIT_CODES, UNMET } from '../journal/ending.ts';
import { kindOf, onlyJudges } from '../journal/run-kind.ts';
import { bestOf, endingOf, isHeldByPerson, openQuestion, pushedAction } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { whyNotDeliverable } from '../landing/entries.ts';
import { mayRebaseFor } from '../landing/rebase.ts';

/** The run has met its goal or written its report, and cannot be continued. */
export function isFinished(state: RunState): boolean {
  const ending = endingOf(state);
  return ending !== undefined && EXIT_CODES[ending.outcome] === 0;
}

/** A loop's finished result. Approving or rejecting it only changes the loop's record. */
export function isLoopResult(state: RunState): boolean {
  const ending = endingOf(state);
  return state.spec.assignment?.loop !== undefined && (ending?.outcome === 'met' || ending?.outcome === 'reported');
}

/** A finished result, which a person may reject for the record. The board offers that only for a loop's result. */
export function isResult(state: RunState): boolean {
  const ending = endingOf(state);
  return !state.spec.parent && (ending?.outcome === 'met' || ending?.outcome === 'reported');
}

/** The run waits for a person or for its loop, and rejecting it ends it. */
export function awaitsPerson(state: RunState): boolean {
  const ending = endingOf(state);
  return ending?.outcome === 'needs-human' || ending?.cause === 'shutdown';
}

/** A person's goal that ended unmet. Rejecting it records that they have seen it and will not resume it. */
export function endedUnmet(state: RunState): boolean {
  const ending = endingOf(state);
  return ending !== undefined && UNMET.includes(ending.outcome) && !state.spec.assignment?.loop;
}

export function takeoverObstacle(state: RunState): string | undefined {
  const { id } = state;
  const { parent, goal } = state.spec;
  const { baseline } = state.work;
  const { choice } = state.subruns;
  if (parent) return `It is part of run ${parent.run}. Take that over.`;
  if (state.spec.fleet) return 'Its worktree is on a worker. Stop it, and work from its change with pawl apply.';
  if (onlyJudges(state.spec)) return 'It only judges work that is made elsewhere.';
  if (!kindOf(state.spec).editsCode) return 'It only writes a report.';
  if (isFinished(state) || hasActed(state)) return `Its work is finished. To ask for more: pawl revise ${id} "…"`;
  if (!baseline) return 'It has not run its checks for a baseline yet.';
  const undecided = (goal.fanout ?? 1) > 1 && !goal.plan && !choice;
  return undecided ? 'Its candidates have no one worktree until a winner is chosen.' : undefined;
}

/** The run could not push because its branch has moved, and waits for a person. */
export function isOvertaken(state: RunState): boolean {
  const ending = endingOf(state);
  return ending?.outcome === 'needs-human' && ending.cause === 'stale';
}

/** Whether a resume would put the work on the branch's tip, and push again. */
export function mayRetryPush(state: RunState): boolean {
  const resumed = { ...state, rebase: { ...state.rebase, count: 0 } };
  return state.delivery.actionPlan?.actions.some((action) => mayRebaseFor(resumed, action)) ?? false;
}

/** Met work that has gone nowhere yet. */
export function isReady(state: RunState): boolean {
  const { landed, applied } = state.delivery;
  const { commit, changes } = bestOf(state);
  const isTaken = landed?.work === commit || applied === commit || pushedAction(state) !== undefined;
  return whyNotDeliverable(state) === undefined && changes.length > 0 && !isTaken;
}

/** What an agent has asked a person, if the run waits for that. */
export function awaitedQuestion(state: RunState): string | undefined {
  const ending = endingOf(state);
  if (ending?.outcome !== 'needs-human' || ending.approval || isHeldByPerson(state)) return undefined;
  return openQuestion(state) ?? state.subruns.children.findLast(({ result }) => result?.question)?.result?.question;
}
