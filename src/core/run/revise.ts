// `pawl revise`: more work on a run that has ended.

import { hasActed } from '../actions/flow.ts';
import type { Budget } from '../goal/goal.ts';
import { kindOf } from '../journal/run-kind.ts';
import { endingOf, isHeldByPerson } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { agentMsUsed, turnsUsed } from '../limits/budget.ts';
import { isFinished } from './command-conditions.ts';

export interface Revision {
  text: string;
  /** What this revision may use. The limits on the size of the change are for all of the run's work. */
  budget: Partial<Budget>;
  env?: string[];
  unprotect?: string[];
}

/** Why the run cannot be revised. Undefined if it can. */
export function whyNotRevisable(state: RunState): string | undefined {
  const { id } = state;
  if (!endingOf(state)) return `It has not ended. To tell it more: pawl note ${id} "…"`;
  if (isHeldByPerson(state)) return `A person has its worktree. To hand it back: pawl resume ${id} --note "…"`;
  if (!['goal', 'report'].includes(kindOf(state.spec).name)) return 'It is neither a goal nor a report.';
  if (state.delivery.pull)
    return `Its pull request is ${state.delivery.pull === 'merged' ? 'merged' : 'closed'}. Start a new goal.`;
  if (state.spec.assignment?.rebase && hasActed(state))
    return 'It has replaced its branch. Start a new goal from that branch.';
  if (hasActed(state) && !isFinished(state)) return 'It has begun its actions. Approve or reject it first.';
  return undefined;
}

/** The run's new totals. A revision may use as much as the goal could at its start, on top of what is spent. */
export function budgetAfterRevision(state: RunState, given: Partial<Budget>): Budget {
  const { budget } = state.spec.goal;
  const { tokens, costUsd } = state.agents.usage;
  const fresh = { ...state.spec.firstBudget, ...given };
  return {
    ...budget,
    ...given,
    turns: turnsUsed(state) + fresh.turns,
    timeMs: state.time.workedMs + fresh.timeMs,
    agentMs: fresh.agentMs && agentMsUsed(state) + fresh.agentMs,
    tokens: (tokens ?? 0) + fresh.tokens,
    costUsd: fresh.costUsd && (costUsd ?? 0) + fresh.costUsd,
  };
}
