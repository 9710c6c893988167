// What a run has sampled of one metric, for one checkpoint.

import type { CheckResult } from '../checks/result.ts';
import type { Metric } from '../goal/goal.ts';
import type { Checkpoint } from '../journal/checkpoint.ts';
import type { Sample, SamplePair, TreeFacts } from '../journal/facts.ts';
import { parseBuiltIn } from './built-in.ts';
import { wantsLower } from './rule.ts';
import { type Answer, type Comparison, middleOf } from './statistics.ts';
import { isAboutSpeed } from './units.ts';
import { type MetricSetting, measure, measuringChecks, own, unitOf } from './values.ts';

/** So many equal samples show that a metric is steady. */
const SAMPLES_IF_STEADY = 3;
/** So many samples show the spread of a noisy metric. */
export const SAMPLES_IF_NOISY = 7;
/** Sampling ends after so many samples without a value. A check may print one only when it has something to build. */
const MISSES_AT_MOST = 3;

export interface MetricContext extends MetricSetting {
  /** The facts of all trees. */
  facts: Record<string, TreeFacts>;
  baseTree: string;
  /** The tree that is measured. */
  tree: string;
  bestCheckpoint: Pick<Checkpoint, 'tree' | 'judgement'>;
}

export function valuesIn(samples: readonly Sample[] | undefined, { name }: Pick<Metric, 'name'>): number[] {
  return (samples ?? []).flatMap((sample) => own(sample, name) ?? []);
}

/** Whether a metric of these pairs has missed too often on either side. */
export function isCutShort(pairs: readonly SamplePair[]): boolean {
  const sides = [pairs.map(({ before }) => before), pairs.map(({ after }) => after)];
  const names = new Set(sides.flat().flatMap(Object.keys));
  return names.size === 0 || [...names].some((name) => sides.some((side) => hasMissedTooOften(side, { name })));
}

export function hasMissedTooOften(samples: readonly Sample[] | undefined, metric: Pick<Metric, 'name'>): boolean {
  return (samples?.length ?? 0) - valuesIn(samples, metric).length >= MISSES_AT_MOST;
}

/** Whether the same code gives the same value each time. */
export function noiseOf(context: MetricContext, metric: Metric): 'steady' | 'noisy' | 'unknown' {
  const builtIn = parseBuiltIn(metric.name);
  if (builtIn) return builtIn.kind === 'duration' ? 'noisy' : 'steady';
  const sampled = Object.values(context.facts)
    .map(({ samples }) => ({ values: valuesIn(samples, metric), ended: hasMissedTooOften(samples, metric) }))
    .filter(({ values }) => values.length > 0);
  if (sampled.some(({ values }) => new Set(values).size > 1)) return 'noisy';
  const aboutSpeed = isAboutSpeed(metric, unitOf(context, metric, []));
  if (sampled.some(({ values }) => values.length >= samplesToShowSteady(aboutSpeed, values))) return 'steady';
  if (!sampled.some(({ ended }) => ended)) return 'unknown';
  return aboutSpeed ? 'noisy' : 'steady';
}

/** A timing or a score for speed that has few digits can come out equal a few times by chance. */
function samplesToShowSteady(aboutSpeed: boolean, [value]: readonly number[]): number {
  const digits = String(value).replace(/\D/g, '').replace(/^0+/, '').length;
  return aboutSpeed && digits < 3 ? SAMPLES_IF_NOISY : SAMPLES_IF_STEADY;
}

/** The samples of the base, or the baseline's one value while there are none. */
export function startValues(context: MetricContext, metric: Metric): number[] {
  const { value } = measure(context, metric, context.start);
  if (value === undefined) return [];
  const samples = valuesIn(context.facts[context.baseTree]?.samples, metric);
  return samples.length > 0 ? samples : [value];
}

/**
 * Whether two versions of the code can be sampled in turns. Not if the base has no value, and not if the check waits
 * for an outside system, which is the same from every checkout.
 */
export function canPair(context: MetricContext, metric: Metric): boolean {
  const checks = measuringChecks(context, metric, context.start).map((check) => context.goal.checks[check]);
  return startValues(context, metric).length > 0 && !checks.some((check) => check?.retry || check?.waitMs);
}

/** The samples of the measured tree beside those of another. */
export interface Series {
  /** One comparison for each number of samples, from none to all. */
  steps: Comparison[];
  all: Comparison;
  /** The side that gave no value too often. Sampling ends there. */
  missing?: 'before' | 'after';
}

export function seriesAgainst(context: MetricContext, metric: Metric, other: string): Series {
  const start = startValues(context, metric);
  const lower = wantsLower(metric, middleOf(start));
  const facts = context.facts[context.tree];
  const isAlone = other === context.baseTree && !canPair(context, metric);
  const pairs: SamplePair[] = isAlone
    ? (facts?.samples ?? []).map((after) => ({ before: {}, after }))
    : (facts?.pairs?.[other] ?? []);
  const sides = isAlone ? (['after'] as const) : (['after', 'before'] as const);
  const whole = pairs.filter((pair) => sides.every((side) => own(pair[side], metric.name) !== undefined));
  const samplesOf = (taken: readonly SamplePair[], side: keyof SamplePair): Sample[] => taken.map((pair) => pair[side]);
  const steps = Array.from({ length: whole.length + 1 }, (_, length) => ({
    before: isAlone ? start : valuesIn(samplesOf(whole.slice(0, length), 'before'), metric),
    after: valuesIn(samplesOf(whole.slice(0, length), 'after'), metric),
    wantsLower: lower,
    isPaired: !isAlone,
  }));
  const missing = sides.find((side) => hasMissedTooOften(samplesOf(pairs, side), metric));
  return { steps, all: steps.at(-1) as Comparison, missing };
}

/** The first clear answer. Samples that were taken later, for another question, do not change it. */
export function firstAnswer({ steps, missing }: Series, test: (comparison: Comparison) => Answer): Answer {
  if (missing) return 'no';
  const decided = steps.find((step) => test(step) !== 'unclear');
  return decided ? test(decided) : 'unclear';
}

/** The values that these results give. */
export function sampleOf(setting: MetricSetting, results: readonly CheckResult[]): Sample {
  const values = setting.goal.metrics.map((metric) => [metric.name, measure(setting, metric, results).value] as const);
  return Object.fromEntries(values.filter((entry): entry is readonly [string, number] => entry[1] !== undefined));
}
