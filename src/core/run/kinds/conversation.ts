// A goal for a person's own conversation with an agent. Each stop of that agent is a turn.

import { isEditingRole } from '../../journal/agent.ts';
import type { Snapshot } from '../../journal/checkpoint.ts';
import type { Ending } from '../../journal/ending.ts';
import type { Decision, RunEvent } from '../../journal/events.ts';
import { callsOfAttempt, endingOf, headOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import type { Step } from '../../journal/steps.ts';
import { endWith } from '../../journal/steps.ts';
import { overBudget, turnsUsed } from '../../limits/budget.ts';
import { stalled } from '../../limits/stall.ts';
import { approvalRequest } from '../../proof/escalation.ts';
import { provenEnding } from '../../proof/met-ending.ts';
import { clip } from '../../shared/text.ts';
import { formatDuration } from '../../shared/units.ts';
import type { RunKind } from './kind.ts';
import { nextJudgingStep } from './outside.ts';

export const CONVERSATION_KIND: RunKind = {
  next,
  result: ({ spec }) => (spec.outside?.kind === 'conversation' ? { conversation: spec.outside.agent } : {}),
};

function next(state: RunState): Decision {
  const judging = nextJudgingStep(state);
  if (judging) return judging;
  const ending = endingOfConversation(state);
  return ending ? endWith(ending) : { kind: 'await-work' };
}

function endingOfConversation(state: RunState): Ending | undefined {
  const { cause, changes } = headOf(state);
  // The goal has just been set, or a person has given it a new try.
  if (cause === 'start' || (cause === 'turn' && !callsOfAttempt(state).some(({ role }) => isEditingRole(role))))
    return undefined;
  const passed = changes.length > 0 ? (approvalRequest(state) ?? provenEnding(state)) : undefined;
  const turn: Step = { kind: 'turn', turn: turnsUsed(state) + 1, role: 'build' };
  return passed ?? overBudget(state, turn) ?? timeIsUp(state) ?? stalled(state, turn);
}

/** pawl does not see when the agent works, so the time counts from when the goal was set. */
function timeIsUp({ spec, time }: RunState): Ending | undefined {
  const { timeMs } = spec.goal.budget;
  if (time.updatedAt - time.createdAt < timeMs) return undefined;
  return { outcome: 'over-budget', budget: 'time', reason: `The time budget of ${formatDuration(timeMs)} ran out.` };
}

/** The events of one stop. `said` is the agent's last message, and `work` the checkout. */
export function submissionEvents(state: RunState, agent: string, said: string, work: Snapshot): RunEvent[] {
  const resumed: RunEvent[] = endingOf(state) ? [{ type: 'resumed', budget: {} }] : [];
  return [
    ...resumed,
    { type: 'call-started', turn: turnsUsed(state) + 1, role: 'build', agent },
    { type: 'call-ended', end: { kind: 'done' }, summary: clip(said, 1000) },
    { type: 'submitted', work },
  ];
}

/** A goal that waits for a person goes on when they have the agent do more. Any other ending holds. */
export function takesSubmission(state: RunState): boolean {
  const ending = endingOf(state);
  return !state.steering.stop && (!ending || ending.outcome === 'needs-human');
}
