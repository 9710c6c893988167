// Compares the two configurations by the results of their trials.

import type { Arm, ArmDifference, ArmResult, Evaluation, Experiment, Trial } from '../../../journal/experiment.ts';
import { ratio } from '../../../shared/units.ts';
import { estimateMean, estimateProportion, mean, permutationTest } from './statistics.ts';

/** The significance level: a difference with a larger p-value counts as noise. */
export const SIGNIFICANCE_LEVEL = 0.05;

type Pairs = Record<Arm, Trial[]>;

/**
 * A round counts only if both of its trials finished, so a budget that runs out during a round favours neither side.
 */
function pairTrials(trials: readonly Trial[]): Pairs {
  if (trials.some(({ result }) => result === 'void')) return { baseline: [], candidate: [] };
  const judged = trials.filter(({ result }) => result !== 'halted');
  const paired = judged.filter(({ round, arm }) => judged.some((other) => other.round === round && other.arm !== arm));
  return {
    baseline: paired.filter(({ arm }) => arm === 'baseline'),
    candidate: paired.filter(({ arm }) => arm === 'candidate'),
  };
}

function passes(trials: readonly Trial[]): number {
  return trials.filter(({ result }) => result === 'passed').length;
}

function summarizeArm(label: string, trials: readonly Trial[]): ArmResult {
  const all = (unit: 'costUsd' | 'tokens'): number[] =>
    trials.some(({ usage }) => usage[unit] === null) ? [] : trials.map(({ usage }) => usage[unit] ?? 0);
  const passed = passes(trials);
  const costs = all('costUsd');
  return {
    label,
    trials: trials.length,
    passed,
    passRate: estimateProportion(passed, trials.length),
    costUsd: estimateMean(costs),
    tokens: estimateMean(all('tokens')),
    costPerPassUsd: costs.length > 0 ? ratio(mean(costs) * costs.length, passed) : null,
  };
}

function differenceIn(
  cases: readonly Pairs[],
  measure: (trial: Trial) => number,
  moreIsBetter: boolean,
): ArmDifference {
  const strata = cases.map(({ baseline, candidate }) => [baseline.map(measure), candidate.map(measure)] as const);
  const baselineMean = mean(strata.flatMap(([baseline]) => baseline));
  const candidateMean = mean(strata.flatMap(([, candidate]) => candidate));
  const value = Number((candidateMean - baselineMean).toFixed(6));
  const p = permutationTest(strata);
  if (p > SIGNIFICANCE_LEVEL || value === 0) return { value, p, verdict: 'noise' };
  const improved = moreIsBetter ? value > 0 : value < 0;
  return { value, p, verdict: improved ? 'better' : 'worse' };
}

export function evaluate({ cases, baseline }: Experiment, candidate: string, trials: readonly Trial[]): Evaluation {
  const own = cases.map((run) => trials.filter((trial) => trial.case === run));
  const pairs = own.map(pairTrials);
  const of = (arm: Arm): Trial[] => pairs.flatMap((each) => each[arm]);
  const counted = [...of('baseline'), ...of('candidate')];
  const unit = (['costUsd', 'tokens'] as const).find(
    (each) => counted.every(({ usage }) => usage[each] !== null) && counted.some(({ usage }) => usage[each]),
  );
  return {
    of: trials.length,
    baseline: summarizeArm(baseline.label, of('baseline')),
    candidate: summarizeArm(candidate, of('candidate')),
    passRate: counted.length > 0 ? differenceIn(pairs, ({ result }) => Number(result === 'passed'), true) : null,
    cost: unit ? { ...differenceIn(pairs, ({ usage }) => usage[unit] ?? 0, false), unit } : null,
    cases: pairs.map((each, at) => ({
      run: cases[at] ?? '',
      trials: each.baseline.length,
      baseline: passes(each.baseline),
      candidate: passes(each.candidate),
      void: own[at]?.find(({ result }) => result === 'void')?.reason,
    })),
  };
}
