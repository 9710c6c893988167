// What the samples of a noisy metric show: whether it meets its target, and how it compares with the best checkpoint.

import type { Metric } from '../goal/goal.ts';
import { satisfies } from './rule.ts';
import { firstAnswer, type MetricContext, seriesAgainst, startValues } from './samples.ts';
import {
  type Answer,
  beatsFactor,
  type Comparison,
  isGain,
  isLoss,
  mostlyHits,
  staysWithinFactor,
} from './statistics.ts';

export type Trend = 'gain' | 'loss' | 'none';

/** A value is far inside a limit if the room left is this many times the range of the start's samples. */
const FAR = 3;

/** A metric that holds at the start is a guard: the work must keep it, and need not improve it. */
export function holdsAtStart(context: MetricContext, metric: Metric): Answer {
  if (metric.relative) return satisfies(metric, 1, metric.target) ? 'yes' : 'no';
  const start = startValues(context, metric);
  return start.length > 0 ? hitsTarget(metric, start) : 'no';
}

/** `value` is from the checks' own run on the measured tree. */
export function meetsTarget(context: MetricContext, metric: Metric, value: number): Answer {
  const atStart = holdsAtStart(context, metric);
  if (context.tree === context.baseTree) return atStart;
  const isGuard = atStart === 'yes';
  if (isGuard && isFarInside(metric, startValues(context, metric), value)) return 'yes';
  return firstAnswer(seriesAgainst(context, metric, context.baseTree), (comparison) =>
    isGuard ? keepsGuard(metric, comparison) : reachesTarget(metric, comparison),
  );
}

function keepsGuard(metric: Metric, comparison: Comparison): Answer {
  return metric.relative ? staysWithinFactor(comparison, metric.target) : hitsTarget(metric, comparison.after);
}

/** A target counts only together with a gain. Otherwise a machine that has become less busy would meet it. */
function reachesTarget(metric: Metric, comparison: Comparison): Answer {
  if (!needsGain(metric, comparison)) return hitsTarget(metric, comparison.after);
  const hits = metric.relative ? beatsFactor(comparison, metric.target) : hitsTarget(metric, comparison.after, false);
  const answers = [hits, isGain(comparison)];
  if (answers.includes('no')) return 'no';
  return answers.includes('unclear') ? 'unclear' : 'yes';
}

/** With a count that is 0 in half of the samples, no number of samples ranks a fix as a gain. Its hits must do. */
function needsGain(metric: Metric, { before, after }: Comparison): boolean {
  const isAtTarget = before.includes(metric.target) && after.every((value) => value === metric.target);
  return before.length > 0 && (Boolean(metric.relative) || !isAtTarget);
}

function hitsTarget(metric: Metric, values: readonly number[], isAlone = true): Answer {
  return mostlyHits(
    values.map((value) => satisfies(metric, value, metric.target)),
    isAlone,
  );
}

function isFarInside(metric: Metric, start: readonly number[], value: number): boolean {
  if (metric.relative || metric.comparison === '==') return false;
  const range = Math.max(...start) - Math.min(...start);
  return satisfies(metric, value, metric.target) && Math.abs(metric.target - value) > FAR * range;
}

/** How the measured tree compares with the best checkpoint. Undefined while more samples are needed. */
export function trendOf(context: MetricContext, metric: Metric): Trend | undefined {
  const series = seriesAgainst(context, metric, context.bestCheckpoint.tree);
  const gain = firstAnswer(series, isGain);
  if (gain !== 'no') return gain === 'yes' ? 'gain' : undefined;
  if (series.missing) return 'none';
  const loss = isLoss(series.all);
  if (loss === 'unclear') return undefined;
  return loss === 'yes' ? 'loss' : 'none';
}
