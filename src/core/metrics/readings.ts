// Where each metric stands for one checkpoint, from the checks' results and the samples taken so far.

import type { CheckResult } from '../checks/result.ts';
import type { Metric } from '../goal/goal.ts';
import type { MetricReading } from '../journal/checkpoint.ts';
import { meetsTarget, type Trend, trendOf } from './noisy.ts';
import { boundOf, satisfies, wantsLower } from './rule.ts';
import { firstAnswer, type MetricContext, noiseOf, type Series, seriesAgainst, startValues } from './samples.ts';
import { estimateRatio, isGain, isLoss, middleOf } from './statistics.ts';
import { measure, unitOf } from './values.ts';

/** The gap of a metric that has no value. It is larger than the gap of any real value. */
const MISSING_VALUE_GAP = 1e9;
const SMALLEST_GAP = 1e-9;

/** One reading for each of the goal's metrics, in their order. */
export function readMetrics(context: MetricContext, results: readonly CheckResult[]): MetricReading[] {
  return context.goal.metrics.map((metric) => readMetric(context, metric, results));
}

export function readMetric(context: MetricContext, metric: Metric, results: readonly CheckResult[]): MetricReading {
  const { value, problem } = measure(context, metric, results);
  if (value === undefined) return withoutValue(problem);
  const unit = unitOf(context, metric, results);
  const isNoisy = noiseOf(context, metric) === 'noisy';
  return { unit, ...(isNoisy ? readNoisy(context, metric, value) : readSteady(context, metric, value)) };
}

function withoutValue(problem: string | undefined, gap = MISSING_VALUE_GAP): MetricReading {
  return { holds: false, gap, problem };
}

function readSteady(context: MetricContext, metric: Metric, value: number): MetricReading {
  const start = middleOf(startValues(context, metric));
  const bound = boundOf(metric, start);
  const holds = bound !== undefined && satisfies(metric, value, bound);
  return { value, start, holds, gap: holds && !metric.openEnded ? 0 : gapOf(metric, value, start) };
}

function readNoisy(context: MetricContext, metric: Metric, once: number): MetricReading {
  const { tree, baseTree, bestCheckpoint } = context;
  const start = startValues(context, metric);
  const againstBase = seriesAgainst(context, metric, baseTree);
  const againstBest = seriesAgainst(context, metric, bestCheckpoint.tree);
  const missing = againstBase.missing ?? againstBest.missing;
  const best = bestReading(context, metric);
  if (missing === 'after') return withoutValue('gave no value when the change was sampled');
  // That is no fault of the change, which stands where the best checkpoint does.
  if (missing) return withoutValue('gave no value when the earlier code was sampled', best?.gap);

  const shown = againstBase.all.after.length > 0 ? againstBase : againstBest;
  const samples = tree === baseTree ? start : shown.all.after;
  const value = middleOf(samples) ?? once;
  const holds = meetsTarget(context, metric, once) === 'yes';
  const trend = isComparedWithBest(context, metric) ? (trendOf(context, metric) ?? 'none') : undefined;
  const estimate = gapOf(metric, value, middleOf(start));
  // One run shows nothing, so work that was not sampled stands where the best checkpoint does.
  const gap = samples.length === 0 ? (best?.gap ?? estimate) : gapBeyondNoise(estimate, best?.gap, trend);
  return {
    value,
    start: middleOf(againstBase.all.before) ?? middleOf(start),
    holds,
    gap: holds && !metric.openEnded ? 0 : gap,
    noise: { samples: samples.length, low: Math.min(value, ...samples), high: Math.max(value, ...samples) },
    change: tree === baseTree ? undefined : changeIn(againstBase),
  };
}

function changeIn(series: Series): MetricReading['change'] {
  const estimate = estimateRatio(series.all);
  const isClear = firstAnswer(series, isGain) === 'yes' || isLoss(series.all) === 'yes';
  return estimate && { ...estimate, isClear, baseSamples: series.all.before.length };
}

/** Nothing needs comparing if the best checkpoint has no value or fails a check, or if the work is back at the base. */
export function isComparedWithBest(context: MetricContext, metric: Metric): boolean {
  const [stagesNotPassed] = context.bestCheckpoint.judgement?.score ?? [];
  return (
    stagesNotPassed === 0 && bestReading(context, metric)?.value !== undefined && context.tree !== context.baseTree
  );
}

export function bestReading({ goal, bestCheckpoint }: MetricContext, metric: Metric): MetricReading | undefined {
  return bestCheckpoint.judgement?.metrics?.[goal.metrics.indexOf(metric)];
}

/** The gap moves away from the best checkpoint's only with a gain or a loss that is beyond the noise. */
function gapBeyondNoise(estimate: number, best: number | undefined, trend: Trend | undefined): number {
  if (best === undefined || trend === undefined || best === 0) return estimate;
  const step = Math.abs(best) / 1000;
  if (trend === 'gain') return Math.min(estimate, best - step);
  return trend === 'loss' ? Math.max(estimate, best + step) : best;
}

/**
 * How far a value is from its target, relative to that target, so that no metric outweighs the others. Without a
 * target it is the value relative to the start, and negative if higher is better.
 */
function gapOf(metric: Metric, value: number, start: number | undefined): number {
  const bound = boundOf(metric, start);
  if (bound === undefined) return MISSING_VALUE_GAP;
  const size = Math.abs(bound) || 1;
  if (metric.openEnded) return (wantsLower(metric, start) ? value : -value) / size || SMALLEST_GAP;
  const gap = satisfies(metric, value, bound) ? 0 : Math.abs(value - bound) / size;
  return Math.min(MISSING_VALUE_GAP / 2, Math.max(gap, SMALLEST_GAP));
}

/** The metrics' part of a score: the gaps of all targets together, and then that of a metric without a target. */
export function metricsScore(metrics: readonly Metric[], readings: readonly MetricReading[]): number[] {
  const gaps = (openEnded: boolean): number[] =>
    readings.filter((_, at) => Boolean(metrics[at]?.openEnded) === openEnded).map(({ gap }) => gap);
  return [gaps(false).reduce((sum, gap) => sum + gap, 0), ...gaps(true)];
}
