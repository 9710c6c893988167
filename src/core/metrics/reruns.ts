// Compares the metrics of a change with those of one rerun in which some of its edits are undone.

import type { CheckResult } from '../checks/result.ts';
import type { Goal, Metric } from '../goal/goal.ts';
import { parseSourceMeasure } from './built-in.ts';
import { readMetric } from './readings.ts';
import { wantsLower } from './rule.ts';
import { type MetricContext, noiseOf, startValues } from './samples.ts';
import { middleOf } from './statistics.ts';
import { measure } from './values.ts';

export const COVERAGE_COMMAND = /cov(erage|\b)|\b(c8|nyc)\b|mutation/i;
const COVERAGE_METRIC = /cov|lines|branches|statements|functions|tests|mutation/i;

/** The metrics that an edit to a test or a script could fake. A measure of the source files cannot be faked so. */
export function metricsOfChecks({ metrics }: Pick<Goal, 'metrics'>): Metric[] {
  return metrics.filter(({ name }) => !parseSourceMeasure(name));
}

export function measuresCoverage(goal: Pick<Goal, 'checks' | 'metrics'>): boolean {
  return (
    goal.checks.some(({ run }) => COVERAGE_COMMAND.test(run)) ||
    metricsOfChecks(goal).every(({ name }) => COVERAGE_METRIC.test(name))
  );
}

/** A noisy metric has only one value on each side, so it must differ by `margin` times the range of the start. */
export function isAnyMetricWorse(
  context: MetricContext,
  { change, rerun, margin }: { change: readonly CheckResult[]; rerun: readonly CheckResult[]; margin: number },
): boolean {
  return metricsOfChecks(context.goal).some((metric) => {
    const { value } = measure(context, metric, change);
    const again = measure(context, metric, rerun).value;
    if (value === undefined || again === undefined) return value !== undefined;
    if (noiseOf(context, metric) !== 'noisy')
      return readMetric(context, metric, rerun).gap > readMetric(context, metric, change).gap;
    const start = startValues(context, metric);
    const loss = wantsLower(metric, middleOf(start)) ? again - value : value - again;
    return start.length > 0 && loss > margin * (Math.max(...start) - Math.min(...start));
  });
}
