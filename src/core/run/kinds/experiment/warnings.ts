// The warnings that a person should see before paying for trials.

import type { Budget, Goal } from '../../../goal/goal.ts';
import type { Usage } from '../../../journal/agent.ts';
import { ARMS, type Experiment } from '../../../journal/experiment.ts';
import { count, formatCount, formatDollars } from '../../../shared/units.ts';
import { SIGNIFICANCE_LEVEL } from './evaluate.ts';
import { smallestPValue } from './statistics.ts';

/** A run that is to be replayed, with what it used. */
export interface PastRun {
  goal: Pick<Goal, 'checks' | 'sandbox'>;
  usage: Usage;
}

/** A warning if there are so few trials that even the clearest difference would count as noise. */
export function tooFewTrials(cases: number, repeats: number): string | undefined {
  let enough = repeats;
  while (smallestPValue(Math.max(1, cases), enough) > SIGNIFICANCE_LEVEL) enough++;
  if (enough === repeats) return undefined;
  return `With ${count(cases, 'case')} and ${count(repeats, 'repeat')}, no difference can be told from noise. That takes ${enough} repeats, or more cases.`;
}

function overspending(past: readonly PastRun[], trials: number, budget: Budget): string | undefined {
  const likely = (unit: keyof Usage): number => trials * past.reduce((sum, { usage }) => sum + (usage[unit] ?? 0), 0);
  const beyond = (amount: string, cap: string): string =>
    `By what the cases used when they ran, the trials need about ${amount}, and the budget is ${cap}.`;
  if (budget.costUsd !== null && likely('costUsd') > budget.costUsd)
    return beyond(formatDollars(likely('costUsd')), formatDollars(budget.costUsd));
  return likely('tokens') > budget.tokens
    ? beyond(`${formatCount(likely('tokens'))} tokens`, formatCount(budget.tokens))
    : undefined;
}

export function experimentWarnings(
  { repeats, sandbox, tuning }: Experiment,
  past: readonly PastRun[],
  budget: Budget,
): string[] {
  const live = past.filter(({ goal }) => goal.checks.some(({ stage }) => stage === 'live')).length;
  const unconfined = !sandbox && (tuning !== undefined || past.some(({ goal }) => !goal.sandbox));
  return [
    tooFewTrials(past.length, repeats),
    overspending(past, ARMS.length * repeats, budget),
    live > 0 && `The live checks of ${count(live, 'case')} run in each of its trials, on the code of that time.`,
    unconfined && 'An agent could look up later work in your checkout. The sandbox hides that.',
  ].filter((text) => typeof text === 'string');
}
