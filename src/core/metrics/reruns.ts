// Compares the metrics of a change with those of one rerun in which some of its edits are undone.

import type { CheckResult } from '../checks/result.ts';
import type { Goal, Metric } from '../goal/goal.ts';
import { parseBuiltIn, parseSourceMeasure } from './built-in.ts';
import { readMetric } from './readings.ts';
import { wantsLower } from './rule.ts';
import { type MetricContext, noiseOf, startValues } from './samples.ts';
import { middleOf } from './statistics.ts';
import { isAboutSpeed } from './units.ts';
import { type MetricSetting, measure, measuringChecks, unitOf } from './values.ts';

export const COVERAGE_COMMAND = /cov(erage|\b)|\b(c8|nyc)\b|mutation/i;
const COVERAGE_METRIC = /(^|[^a-z])(cov|lines|branches|statements|functions|tests|mutation)([^a-z]|$)|coverage/i;

/** The metrics that an edit to a test or a script could fake. A measure of the source files cannot be faked so. */
export function metricsOfChecks({ metrics }: Pick<Goal, 'metrics'>): Metric[] {
  return metrics.filter(({ name }) => !parseSourceMeasure(name));
}

/** Whether the metrics are all such as new tests raise. */
export function measuresCoverage(setting: MetricSetting, metrics = metricsOfChecks(setting.goal)): boolean {
  const { goal, start } = setting;
  return metrics.every((metric) => {
    const commands = measuringChecks(setting, metric, start).map((check) => goal.checks[check]?.run ?? '');
    const mayBe = COVERAGE_METRIC.test(metric.name) || commands.some((run) => COVERAGE_COMMAND.test(run));
    return mayBe && !parseBuiltIn(metric.name) && !isAboutSpeed(metric, unitOf(setting, metric, []));
  });
}

/** A noisy metric has only one value on each side, so it must differ by `margin` times the range of the start. */
export function metricsWorseInRerun(
  context: MetricContext,
  { change, rerun, margin }: { change: readonly CheckResult[]; rerun: readonly CheckResult[]; margin: number },
): Metric[] {
  return metricsOfChecks(context.goal).filter((metric) => {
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
