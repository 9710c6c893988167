// Whether a run would come straight back if it were resumed. A terminal shows that at once, and a page must say it first.

import type { Budget } from '../goal/goal.ts';
import { isHeldByPerson } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { agentMsUsed, turnsUsed } from '../limits/budget.ts';
import { awaitedQuestion, isFinished } from './command-conditions.ts';
import { decide } from './decide.ts';
import { apply } from './fold.ts';

export function whyResumeIsFutile(
  state: RunState,
  { budget, note }: { budget: Partial<Budget>; note?: string },
): string | undefined {
  // A person's edits are checked whatever the budget.
  if (isHeldByPerson(state) || isFinished(state)) return undefined;
  if (!note && awaitedQuestion(state)) return 'Its agent has asked a question, and the answer is empty.';
  const { updatedAt: at, workedMs } = state.time;
  const resumed = apply(state, { type: 'resumed', budget, note, at, workedMs });
  const next = decide(resumed);
  if (next?.kind === 'deliver' && next.ending.outcome === 'over-budget')
    return `${next.ending.reason} The budget is a total, so it must be above what is used.`;
  const { tokens, costUsd } = state.agents.usage;
  const used = { turns: turnsUsed(state), tokens, costUsd, timeMs: workedMs, agentMs: agentMsUsed(state) };
  const isBelow = (key: keyof typeof used): boolean => (budget[key] ?? Number.POSITIVE_INFINITY) < (used[key] ?? 0);
  return (Object.keys(used) as (keyof typeof used)[]).some(isBelow)
    ? 'That budget is below what the run has used. The budget is a total.'
    : undefined;
}
