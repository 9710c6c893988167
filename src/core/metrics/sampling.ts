// Which samples the latest checkpoint still needs.

import type { CheckResult } from '../checks/result.ts';
import type { Metric } from '../goal/goal.ts';
import type { Checkpoint, Snapshot } from '../journal/checkpoint.ts';
import type { TreeFacts } from '../journal/facts.ts';
import { holdsAtStart, meetsTarget, trendOf } from './noisy.ts';
import { bestReading, isComparedWithBest } from './readings.ts';
import { measuresCoverage } from './reruns.ts';
import { canPair, hasMissedTooOften, type MetricContext, noiseOf, SAMPLES_IF_NOISY, startValues } from './samples.ts';
import { measure, measuringChecks } from './values.ts';

/** Samples of one tree: alone, or in turns with those of another. */
export interface SamplingNeed {
  tree: string;
  against?: string;
}

/** `checksPass` is about the measured tree. Work that fails its checks is ranked by them, and is not sampled. */
export function samplingNeed(
  context: MetricContext,
  results: readonly CheckResult[],
  checksPass: boolean,
): SamplingNeed | undefined {
  const { metrics } = context.goal;
  if (metrics.some((metric) => needsStartSamples(context, metric))) return { tree: context.baseTree };
  if (context.tree === context.baseTree || !checksPass) return undefined;
  return metrics.map((metric) => needOfChange(context, metric, results)).find((need) => need !== undefined);
}

function needsStartSamples(context: MetricContext, metric: Metric): boolean {
  const { samples } = context.facts[context.baseTree] ?? {};
  const taken = startValues(context, metric).length;
  const noise = noiseOf(context, metric);
  if (taken === 0 || noise === 'steady' || hasMissedTooOften(samples, metric)) return false;
  return noise === 'unknown' || taken < SAMPLES_IF_NOISY || holdsAtStart(context, metric) === 'unclear';
}

function needOfChange(
  context: MetricContext,
  metric: Metric,
  results: readonly CheckResult[],
): SamplingNeed | undefined {
  const { tree, baseTree, bestCheckpoint } = context;
  const { value } = measure(context, metric, results);
  const noise = noiseOf(context, metric);
  if (value === undefined || noise === 'steady') return undefined;
  if (noise === 'unknown') return hasMissedTooOften(context.facts[tree]?.samples, metric) ? undefined : { tree };

  const against = (other: string): SamplingNeed =>
    other === baseTree && !canPair(context, metric) ? { tree } : { tree, against: other };
  const best = bestReading(context, metric);
  const trend = isComparedWithBest(context, metric) && tree !== bestCheckpoint.tree ? trendOf(context, metric) : 'none';
  if (metric.openEnded && trend === undefined) return against(bestCheckpoint.tree);
  if (metric.openEnded && trend !== 'gain' && bestCheckpoint.judgement?.proven) return undefined;
  const answer = meetsTarget(context, metric, value);
  if (answer === 'unclear') return against(baseTree);
  return answer === 'no' && trend === undefined && !best?.holds ? against(bestCheckpoint.tree) : undefined;
}

/** The checks that a sample runs: those that give a metric which is not known to be steady. */
export function sampledChecks(context: MetricContext, results: readonly CheckResult[]): number[] {
  const unsteady = context.goal.metrics.filter((metric) => noiseOf(context, metric) !== 'steady');
  const checks = unsteady.flatMap((metric) => measuringChecks(context, metric, results));
  return [...new Set(checks)].sort((a, b) => a - b);
}

/** Whether a check may measure something noisy. Until a metric has had a value, any check may. */
export function mayMeasureNoise(context: MetricContext, check: number): boolean {
  return context.goal.metrics.some((metric) => {
    const checks = measuringChecks(context, metric, context.start);
    return noiseOf(context, metric) !== 'steady' && (checks.length === 0 || checks.includes(check));
  });
}

/**
 * Two versions are compared with the protected files of the start, so an edit to the benchmark gains nothing. Coverage
 * is the exception, because it grows by edits to the tests.
 */
export function sampledSnapshot(context: MetricContext, checkpoint: Checkpoint): Snapshot {
  return measuresCoverage(context) ? checkpoint : (checkpoint.restored ?? checkpoint);
}

/**
 * Which side goes first in the next pair. The order is the Thue-Morse sequence, so that neither a machine that slows
 * down nor a disturbance that comes back regularly favours one side.
 */
export function isBeforeFirst({ pairs }: TreeFacts, against: string): boolean {
  const taken = pairs?.[against]?.length ?? 0;
  return taken.toString(2).replaceAll('0', '').length % 2 === 0;
}
