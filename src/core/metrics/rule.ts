// A metric's rule as users write it, such as "score >= 92", "ms <= 0.5x" or "size(dist/app.js) < 200kB".

import type { Metric, MetricOperator } from '../goal/goal.ts';
import { looksBuiltIn, parseBuiltIn } from './built-in.ts';
import { parseUnit } from './units.ts';

const HOLDS: Record<MetricOperator, (value: number, target: number) => boolean> = {
  '>=': (value, target) => value >= target,
  '>': (value, target) => value > target,
  '<=': (value, target) => value <= target,
  '<': (value, target) => value < target,
  '==': (value, target) => value === target,
};

const SPELLINGS: Record<string, MetricOperator> = { '≥': '>=', '≤': '<=', '=': '==', '=>': '>=', '=<': '<=' };

/** A Go benchmark may have `=` in its name, as in "BenchmarkSort/n=10". */
const NAME = /^[^<>≥≤!]*[^<>≥≤!=]$/;

const RULE = /^(.+?)(>=|<=|==|=>|=<|[<>=≥≤])\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([\p{L}%×/]*)$/iu;

export function parseMetric(text: string): Metric | undefined {
  const [, written = '', sign = '', number, suffix = ''] = RULE.exec(text.trim()) ?? [];
  const name = parseMetricName(written);
  if (!name) return undefined;
  const metric = { name, comparison: SPELLINGS[sign] ?? (sign as MetricOperator), target: Number(number) };
  if (suffix === '') return metric;
  if (/^[x×]$/i.test(suffix)) return metric.target > 0 ? { ...metric, relative: true } : undefined;
  const unit = parseUnit(suffix);
  return unit === undefined ? undefined : { ...metric, unit };
}

export function parseMetricName(text: string): string | undefined {
  const name = text.trim();
  const isValid = looksBuiltIn(name) ? parseBuiltIn(name) !== undefined : NAME.test(name);
  return isValid ? name : undefined;
}

/** What `--minimize` and `--maximize` stand for: any value that is better than the start's. */
export function openEndedMetric(name: string, way: 'minimize' | 'maximize'): Metric {
  return { name, comparison: way === 'minimize' ? '<' : '>', target: 1, relative: true, openEnded: true };
}

export function formatMetric(metric: Metric): string {
  if (metric.openEnded) return `${metric.comparison === '<' ? 'minimize' : 'maximize'} ${metric.name}`;
  return `${metric.name} ${formatTarget(metric)}`;
}

export function formatTarget({ comparison, target, relative, unit = '', openEnded }: Metric): string {
  if (openEnded) return comparison === '<' ? 'lower' : 'higher';
  return `${comparison} ${target}${relative ? 'x' : unit}`;
}

export function satisfies({ comparison }: Metric, value: number, bound: number): boolean {
  return HOLDS[comparison](value, bound);
}

/** The number that a value is compared with. Undefined for a relative target without a value at the start. */
export function boundOf({ target, relative }: Metric, start: number | undefined): number | undefined {
  if (!relative) return target;
  if (start === undefined || target === 1) return start;
  // In floating point, 0.57 times 100 is not quite 57.
  return Number((start * target).toPrecision(12));
}

/** The same rule with a target that no longer depends on the start. Unchanged if the start's value is not known. */
export function withFixedTarget(metric: Metric, { start, unit }: { start?: number; unit?: string } = {}): Metric {
  const target = boundOf(metric, start);
  if (!metric.relative || target === undefined) return metric;
  return { name: metric.name, comparison: metric.comparison, target, unit, wasRelative: true };
}

/** Whether lower values are better. For `==`, that depends on the side that the start is on. */
export function wantsLower(metric: Metric, start: number | undefined): boolean {
  if (metric.comparison !== '==') return metric.comparison.startsWith('<');
  return start === undefined || start >= (boundOf(metric, start) as number);
}
