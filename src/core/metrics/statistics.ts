// Tells a difference from noise. All tests use ranks, so they assume nothing about the shape of the noise, and one
// outlier changes little. The thresholds are strict because samples are tested again after each new one, and in each
// turn. `npm run bench -- noise` measures the error rates that result.

import { median, medianAbsoluteDeviation, wilcoxonRankSum } from 'simple-statistics';

/** The most samples that are taken of one version of the code for one question. */
export const SAMPLE_LIMIT = 25;

/** Standard scores. A gain needs at least 8 samples a side, a loss 5, and a fixed target alone 6. */
const Z = { gain: 3.3, loss: 2.6, fixedTarget: 2.4, oneSided95: 1.645, twoSided95: 1.96 };

export type Answer = 'yes' | 'no' | 'unclear';

/** Samples of two versions of the code. */
export interface Comparison {
  before: readonly number[];
  after: readonly number[];
  wantsLower: boolean;
  /** Each sample from after was taken right beside the one from before that has its index. */
  isPaired: boolean;
}

/** The Mann-Whitney test. `share` is how often a sample from after is better than one from before. */
function rankTest({ before, after, wantsLower }: Comparison): { share: number; z: number } {
  const pairs = before.length * after.length;
  if (pairs === 0) return { share: 0.5, z: 0 };
  const higher = wilcoxonRankSum([...after], [...before]) - (after.length * (after.length + 1)) / 2;
  const better = wantsLower ? pairs - higher : higher;
  return { share: better / pairs, z: (better - pairs / 2) / rankDeviation(before.length, after.length) };
}

/**
 * Wilcoxon's signed-rank test, which compares each sample with its neighbour only. It needs more samples, but it still
 * sees a gain while the load on the machine changes by more than that.
 */
function pairTest(comparison: Comparison): { share: number; z: number } {
  const { after, wantsLower, isPaired } = comparison;
  const averages = isPaired ? averageChanges(comparison) : [];
  if (averages.length === 0) return { share: 0, z: 0 };
  const lead = averages.reduce((sum, change) => sum + Math.sign(wantsLower ? -change : change), 0) / 2;
  return { share: 0.5 + lead / averages.length, z: lead / pairDeviation(after.length) };
}

/** The Walsh averages of the pairs' logarithmic ratios, in order. Empty unless all samples are above zero. */
function averageChanges({ before, after }: Comparison): number[] {
  if ([...before, ...after].some((value) => value <= 0)) return [];
  const changes = after.map((value, at) => Math.log(value / (before[at] as number)));
  return changes.flatMap((change, at) => changes.slice(at).map((other) => (change + other) / 2)).sort((a, b) => a - b);
}

function pairDeviation(pairs: number): number {
  return Math.sqrt((pairs * (pairs + 1) * (2 * pairs + 1)) / 24);
}

function rankDeviation(a: number, b: number): number {
  return Math.sqrt((a * b * (a + b + 1)) / 12);
}

/**
 * Whether more samples are worth taking: the share could still reach `needed` by the limit. With few samples it may be
 * further below, by `slack` samples.
 */
function isPromising(share: number, samples: number, { needed, slack }: { needed: number; slack: number }): boolean {
  return samples < 3 || (samples < SAMPLE_LIMIT && share >= needed - slack / samples);
}

export function isGain(comparison: Comparison): Answer {
  const { share, z } = rankTest(comparison);
  const inPairs = pairTest(comparison);
  if (Math.max(z, inPairs.z) >= Z.gain) return 'yes';
  const samples = comparison.after.length;
  const mayBeGain =
    isPromising(share, samples, { needed: 0.85, slack: 1.5 }) ||
    isPromising(inPairs.share, samples, { needed: 0.9, slack: 0.5 });
  return mayBeGain ? 'unclear' : 'no';
}

/** Only a plain loss is looked for: a change without a gain is not kept for its metric anyway. */
export function isLoss(comparison: Comparison): Answer {
  const { share, z } = rankTest(comparison);
  if (z <= -Z.loss) return 'yes';
  return share === 0 || comparison.after.length === 0 ? 'unclear' : 'no';
}

/** Whether the samples from after are better than those from before times `factor`. */
export function beatsFactor(comparison: Comparison, factor: number): Answer {
  const { share, z } = rankTest(scaled(comparison, factor));
  if (z >= Z.oneSided95 || pairTest(scaled(comparison, factor)).z >= Z.twoSided95) return 'yes';
  return isPromising(share, comparison.after.length, { needed: 0.6, slack: 1.6 }) ? 'unclear' : 'no';
}

/** For a limit that the start is within, such as 1.1 times the start. It is kept unless a miss is beyond the noise. */
export function staysWithinFactor(comparison: Comparison, factor: number): Answer {
  const { share, z } = rankTest(scaled(comparison, factor));
  const samples = comparison.after.length;
  if (z <= -Z.loss) return 'no';
  if (z >= Z.oneSided95) return 'yes';
  return samples < 7 || isPromising(1 - share, samples, { needed: 0.75, slack: 1.2 }) ? 'unclear' : 'yes';
}

function scaled(comparison: Comparison, factor: number): Comparison {
  return { ...comparison, before: comparison.before.map((value) => value * factor) };
}

/**
 * The sign test: whether the median is on the right side of a fixed target, given which samples are. It is stricter
 * where no test for a gain stands beside it.
 */
export function mostlyHits(hits: readonly boolean[], isAlone: boolean): Answer {
  const share = hits.filter(Boolean).length / hits.length;
  if ((2 * share - 1) * Math.sqrt(hits.length) >= (isAlone ? Z.fixedTarget : Z.oneSided95)) return 'yes';
  return isPromising(share, hits.length, { needed: 0.7, slack: 2 }) ? 'unclear' : 'no';
}

/** The Hodges-Lehmann estimate of after divided by before. Undefined unless all samples are above zero. */
export function estimateRatio(comparison: Comparison): { ratio: number; low: number; high: number } | undefined {
  const { before, after, isPaired } = comparison;
  if (before.length === 0 || after.length === 0 || [...before, ...after].some((value) => value <= 0)) return undefined;
  const ratios = isPaired
    ? averageChanges(comparison).map(Math.exp)
    : after.flatMap((value) => before.map((earlier) => value / earlier)).sort((a, b) => a - b);
  const reach = Z.twoSided95 * (isPaired ? pairDeviation(after.length) : rankDeviation(before.length, after.length));
  const outside = Math.max(0, Math.floor(ratios.length / 2 - reach - 0.5));
  return { ratio: median(ratios), low: ratios[outside] as number, high: ratios.at(-1 - outside) as number };
}

export function middleOf(values: readonly number[]): number | undefined {
  return values.length > 0 ? median([...values]) : undefined;
}

/** The smallest change that the most samples will usually show to be a gain. */
export function smallestVisibleChange(values: readonly number[]): number {
  const standardDeviation = 1.4826 * medianAbsoluteDeviation([...values]);
  return 1.5 * standardDeviation;
}
