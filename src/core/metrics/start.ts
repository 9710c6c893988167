// What the baseline shows about the metrics, before any agent is called.

import type { Metric } from '../goal/goal.ts';
import { formatList } from '../shared/text.ts';
import { parseBuiltIn } from './built-in.ts';
import { holdsAtStart } from './noisy.ts';
import { boundOf, formatMetric } from './rule.ts';
import { hasMissedTooOften, type MetricContext, noiseOf, startValues, valuesIn } from './samples.ts';
import { middleOf, SAMPLE_LIMIT, smallestVisibleChange } from './statistics.ts';
import { dimensionOf, formatValue } from './units.ts';
import { measure, measuringChecks, unitOf } from './values.ts';

/** Why a metric cannot work as it is written. No agent can change that, so none is paid to try. */
export function whyMetricIsBroken(context: MetricContext, metric: Metric): string | undefined {
  const { name, comparison, target } = metric;
  const { value, problem, misfit } = measure(context, metric, context.start);
  const subject = `The metric ${name} ${problem}.`;
  if (misfit === 'conflict')
    return `${subject} Have the checks print it once, for example with \`| tail -1\`, or use a name that only one of the values has.`;
  if (misfit === 'unit' && metric.unit === '%')
    return `${subject} For a target relative to the start, write "${name} ${comparison} ${Number((target / 100).toPrecision(12))}x". For a plain number, leave out the %.`;
  if (misfit) return `${subject} Give the target in a unit that fits.`;
  const builtIn = parseBuiltIn(name);
  if (value === undefined && builtIn?.kind === 'count')
    return `No file matches ${builtIn.glob}, in the metric ${name}.`;
  const unit = unitOf(context, metric, []);
  if (!metric.relative && !metric.unit && target !== 0 && dimensionOf(unit) === 'count')
    return `The metric ${name} is printed as ${value}${unit}, so its target needs a unit too, such as ${target}${unit}.`;
  if (!metric.relative) return undefined;
  if (value === undefined) return `${subject} "${formatMetric(metric)}" needs a value at the start to compare with.`;
  return value <= 0 && target !== 1
    ? `The metric ${name} is ${value} at the start, so a multiple of it is no target. Give the target as a number.`
    : undefined;
}

export function metricWarnings(context: MetricContext): string[] {
  const { metrics } = context.goal;
  const unread = metrics.filter((metric) => startValues(context, metric).length === 0).map(({ name }) => name);
  const others = [missWarning, noiseWarning, durationWarning].flatMap((warningOf) =>
    metrics.flatMap((metric) => warningOf(context, metric) ?? []),
  );
  return unread.length > 0 ? [`No check’s output gives a value for ${formatList(unread)} yet.`, ...others] : others;
}

function missWarning(context: MetricContext, metric: Metric): string | undefined {
  const { samples = [] } = context.facts[context.baseTree] ?? {};
  const missed = samples.length - valuesIn(samples, metric).length;
  return missed < samples.length && hasMissedTooOften(samples, metric)
    ? `The metric ${metric.name} gave no value in ${missed} of ${samples.length} runs on the same code, so pawl cannot tell how noisy it is.`
    : undefined;
}

function durationWarning(context: MetricContext, metric: Metric): string | undefined {
  const checks = measuringChecks(context, metric, context.start);
  const timesTests = context.start.some(({ check, tests }) => checks.includes(check) && tests.length > 0);
  const isJob = parseBuiltIn(metric.name)?.kind === 'duration' && holdsAtStart(context, metric) !== 'yes';
  return isJob && timesTests && context.goal.unprotect.length === 0
    ? `${metric.name} is measured with the tests as they are now. If the tests themselves are to get faster, add --unprotect with their path.`
    : undefined;
}

function noiseWarning(context: MetricContext, metric: Metric): string | undefined {
  const values = startValues(context, metric);
  const start = middleOf(values);
  if (start === undefined || metric.openEnded || noiseOf(context, metric) !== 'noisy') return undefined;
  const visible = smallestVisibleChange(values);
  const wanted = Math.abs((boundOf(metric, start) as number) - start);
  if (holdsAtStart(context, metric) === 'yes' || wanted >= visible) return undefined;
  const shown = (value: number): string => formatValue(Number(value.toPrecision(2)), unitOf(context, metric, []));
  return `The noise is too large for ${formatMetric(metric)}. The target is ${shown(wanted)} from the start, and ${SAMPLE_LIMIT} samples can only show a change of about ${shown(visible)} or more. Only a larger gain will count, unless the benchmark runs longer or on a quieter machine.`;
}
