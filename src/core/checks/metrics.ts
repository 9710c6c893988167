import type { Metric, MetricOperator } from '../goal/goal.ts';
import { formatList } from '../shared/text.ts';
import type { CheckResult, Failure } from './result.ts';

const HOLDS: Record<MetricOperator, (value: number, target: number) => boolean> = {
  '>=': (value, target) => value >= target,
  '>': (value, target) => value > target,
  '<=': (value, target) => value <= target,
  '<': (value, target) => value < target,
  '==': (value, target) => value === target,
};

const SPELLINGS: Record<string, MetricOperator> = { '≥': '>=', '≤': '<=', '=': '==', '=>': '>=', '=<': '<=' };

/** The gap of a metric that has no value. It is larger than the gap of any real value. */
const MISSING_VALUE_GAP = 1e9;

/** Parses text such as "score >= 92" or "audits.lcp.value<1.8". */
export function parseMetric(text: string): Metric | undefined {
  const match = /^([^<>=≥≤!]+)(>=|<=|==|=>|=<|[<>=≥≤])\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*%?$/i.exec(
    text.trim(),
  );
  const [, name = '', sign = '', target] = match ?? [];
  if (!name.trim()) return undefined;
  return { name: name.trim(), comparison: SPELLINGS[sign] ?? (sign as MetricOperator), target: Number(target) };
}

export function formatMetric({ name, comparison, target }: Metric): string {
  return `${name} ${comparison} ${target}`;
}

/** Undefined if no check gave a value, or if the checks gave different values. */
export function metricValue(metric: Metric, results: readonly CheckResult[]): number | undefined {
  const [value, other] = printedValues(metric, results);
  return value === undefined || other !== undefined ? undefined : Number(value);
}

/** Says that a metric has several values, if it has. */
export function describeConflict(metric: Metric, results: readonly CheckResult[]): string | undefined {
  const values = printedValues(metric, results);
  return values.length > 1 ? `was printed with different values (${formatList(values)}), so it has none` : undefined;
}

function printedValues({ name }: Metric, results: readonly CheckResult[]): string[] {
  const values = results.flatMap(({ metrics, metricConflicts = {} }) => {
    if (Object.hasOwn(metricConflicts, name)) return metricConflicts[name] ?? [];
    return Object.hasOwn(metrics, name) ? String(metrics[name]) : [];
  });
  return [...new Set(values)];
}

/**
 * How far the metrics are from their targets, or 0 if all are met. Each gap is relative to its target, so that no
 * metric outweighs the others.
 */
export function metricGap(metrics: readonly Metric[], results: readonly CheckResult[]): number {
  return metrics.reduce((sum, metric) => {
    const value = metricValue(metric, results);
    if (value === undefined) return sum + MISSING_VALUE_GAP;
    if (HOLDS[metric.comparison](value, metric.target)) return sum;
    const gap = Math.abs(value - metric.target) / (Math.abs(metric.target) || 1);
    return sum + Math.min(MISSING_VALUE_GAP / 2, Math.max(gap, 1e-9));
  }, 0);
}

export function metricFailures(metrics: readonly Metric[], results: readonly CheckResult[]): Failure[] {
  return metrics
    .filter((metric) => metricGap([metric], results) > 0)
    .map((metric) => {
      const value = metricValue(metric, results);
      const expected = `${metric.comparison} ${metric.target}`;
      const found =
        value === undefined ? (describeConflict(metric, results) ?? 'was in no check’s output') : `is ${value}`;
      const actual = value === undefined ? {} : { actual: String(value) };
      const message = `${metric.name} ${found}, and must be ${expected}.`;
      return { check: formatMetric(metric), kind: 'metric', message, expected, ...actual };
    });
}
