import { affectedCriteria } from '../goal/criteria.ts';
import { type Check, type Goal, STAGES } from '../goal/goal.ts';
import type { MetricReading } from '../journal/checkpoint.ts';
import { metricFailure } from '../metrics/describe.ts';
import { metricsScore, readMetrics } from '../metrics/readings.ts';
import { type CheckScore, type ScoreContext, scoreCheck } from './check-score.ts';
import { testId } from './findings.ts';
import type { CheckResult, Failure } from './result.ts';
import type { Score } from './score.ts';

export interface Assessment {
  /** Every check ran and passes, and every metric holds. Checks that need judgement are left to a person. */
  green: boolean;
  /** Every check ran and passes, whatever the metrics are. */
  checksPass: boolean;
  /** Only tests that the change added fail. */
  unfinished: boolean;
  score: Score;
  failures: Failure[];
  /** Failures of the checks that need judgement. */
  forJudgement: Failure[];
  excused: string[];
  metrics: MetricReading[];
}

export function assess(scoring: ScoreContext, results: readonly CheckResult[]): Assessment {
  const { goal } = scoring;
  const all = results.map((result) => scoreCheck(scoring, result));
  const scores = all.filter(({ check }) => !check.judgement);
  const checkFailures = scores.flatMap((checkScore) => toFailures(goal, checkScore));
  const allRan = results.length === goal.checks.length;
  const checksPass = allRan && checkFailures.length === 0;
  const metrics = readMetrics(scoring, results);
  const missed = goal.metrics.flatMap((metric, at) => {
    const reading = metrics[at] as MetricReading;
    // The agent is not yet told of a metric whose stage did not run, or which waits for the checks to be sampled.
    const isKnown = reading.value === undefined ? allRan : checksPass || reading.noise?.samples !== 0;
    return isKnown && !reading.holds ? metricFailure(metric, reading) : [];
  });
  return {
    green: checksPass && missed.length === 0,
    checksPass,
    unfinished:
      checkFailures.length > 0 && scores.every(({ findings, unfinished }) => unfinished || findings.length === 0),
    score: [...checksScore(scores), ...metricsScore(goal.metrics, metrics)],
    failures: [...checkFailures, ...missed],
    forJudgement: all.filter(({ check }) => check.judgement).flatMap((checkScore) => toFailures(goal, checkScore)),
    metrics,
    excused: all.flatMap(({ excused }) => excused.map(testId)),
  };
}

function checksScore(scores: readonly CheckScore[]): number[] {
  const failing = scores.filter(({ findings, unfinished }) => findings.length > 0 && !unfinished);
  if (failing.length === 0) return [0, 0, 0, 0, 0];
  const stage = Math.min(...failing.map(({ check }) => STAGES.indexOf(check.stage)));
  const sum = (part: 'missingPasses' | 'reached' | 'otherFailures'): number =>
    scores
      .filter(({ check }) => check.stage === STAGES[stage])
      .reduce((total, checkScore) => total + checkScore[part], 0);
  const checks = failing.filter(({ check }) => check.stage === STAGES[stage]).length;
  return [STAGES.length - stage, sum('missingPasses'), 0 - sum('reached'), checks, sum('otherFailures')];
}

function toFailures(goal: Goal, { check, findings }: CheckScore): Failure[] {
  return findings.map((finding) => {
    const criteria = affectedCriteria(goal, check, finding.test);
    return { check: check.name, ...finding, ...(criteria.length > 0 && { criteria }) };
  });
}

/**
 * Whether a check's stage may run, given the results so far. For the baseline, the tests run even if a static check
 * fails, because the proof needs to know which tests exist.
 */
export function stageIsOpen(scoring: ScoreContext, check: Check, results: readonly CheckResult[]): boolean {
  const atStart = scoring.start.length === 0;
  if (atStart && check.stage !== 'live') return true;
  return results.every((result) => {
    const earlier = scoring.goal.checks[result.check] as Check;
    if (earlier.stage === check.stage || earlier.judgement) return true;
    return scoreCheck(atStart ? { ...scoring, start: results } : scoring, result).findings.length === 0;
  });
}
