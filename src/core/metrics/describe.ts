// A metric's reading in words, for people and for agents.

import type { Failure } from '../checks/result.ts';
import type { Metric } from '../goal/goal.ts';
import type { MetricReading } from '../journal/checkpoint.ts';
import { count } from '../shared/units.ts';
import { boundOf, formatMetric, formatTarget, satisfies } from './rule.ts';
import { dimensionOf, formatValue, isTiming } from './units.ts';

/** Such as "590 ms (530 to 660 in 9 samples)". */
export function describeValue({ value, unit, noise }: Pick<MetricReading, 'value' | 'unit' | 'noise'>): string {
  if (value === undefined) return 'no value';
  if (!noise) return exactValue(value, unit);
  const shown = formatValue(value, unit);
  if (noise.samples === 0) return `${shown} (in one run)`;
  const range = `${formatValue(noise.low, undefined)} to ${formatValue(noise.high, undefined)}`;
  return `${shown} (${range} in ${count(noise.samples, 'sample')})`;
}

/** A steady value may miss its target in the last digit, so it is not rounded. */
function exactValue(value: number, unit: string | undefined): string {
  return unit === undefined || unit === '%' ? `${value}${unit ?? ''}` : `${value} ${unit}`;
}

/** Against the start, such as "41% faster (37 to 45%), 9 samples each". Undefined if that cannot be said. */
export function describeChange(metric: Metric, reading: MetricReading): string | undefined {
  const { value, start, unit, noise, change } = reading;
  if (value === undefined || start === undefined || unit === '%') return undefined;
  if (!noise) return start > 0 && value > 0 && value !== start ? describeRatio(metric, unit, value / start) : undefined;
  if (!change) return undefined;
  const ofBase = change.baseSamples === noise.samples ? 'each' : `against ${change.baseSamples}`;
  const samples = `${count(noise.samples, 'sample')} ${ofBase}`;
  if (!change.isClear || (change.low <= 1 && change.high >= 1)) return `no change beyond the noise, ${samples}`;
  const ends = [change.low, change.high].map(distanceInPercent).sort((a, b) => a - b);
  return `${describeRatio(metric, unit, change.ratio)} (${ends.join(' to ')}%), ${samples}`;
}

function describeRatio(metric: Metric, unit: string | undefined, ratio: number): string {
  const [lower, higher] = wordsFor(metric, unit);
  return `${distanceInPercent(ratio)}% ${ratio < 1 ? lower : higher}`;
}

function wordsFor(metric: Metric, unit: string | undefined): [lower: string, higher: string] {
  if (isTiming(metric, unit)) return ['faster', 'slower'];
  return dimensionOf(unit) === 'size' ? ['smaller', 'larger'] : ['lower', 'higher'];
}

/** Small changes keep a digit, and what is left of a large gain is not rounded away to "100% faster". */
function distanceInPercent(ratio: number): number {
  const percent = Math.abs(ratio - 1) * 100;
  if (percent < 1) return Number(percent.toPrecision(1));
  return ratio < 0.01 ? Math.floor(percent * 10) / 10 : Math.round(percent);
}

/** The value with its change, such as "590 ms, 41% faster (37 to 45%), 9 samples each". */
export function describeReading(metric: Metric, reading: MetricReading): string {
  const change = describeChange(metric, reading);
  if (change === undefined || reading.value === undefined) return describeValue(reading);
  return `${reading.noise ? formatValue(reading.value, reading.unit) : describeValue(reading)}, ${change}`;
}

/** For the headline of a met goal. */
export function describeGain(metric: Metric, reading: MetricReading): string {
  const { start, unit, noise } = reading;
  if (start === undefined) return `${metric.name} reached ${describeReading(metric, reading)}`;
  const from = noise ? formatValue(start, unit) : exactValue(start, unit);
  return `${metric.name} went from ${from} to ${describeReading(metric, reading)}`;
}

/** For a metric that does not hold. */
export function metricFailure(metric: Metric, reading: MetricReading): Failure {
  const { value, start, unit, noise, problem } = reading;
  const expected = formatTarget(metric);
  const failure = { check: formatMetric(metric), kind: 'metric', expected } as const;
  if (value === undefined) return { ...failure, message: `${metric.name} ${problem}, and must be ${expected}.` };
  const bound = boundOf(metric, start);
  const inNumbers =
    metric.relative && !metric.openEnded && bound !== undefined ? `, which is ${formatValue(bound, unit)}` : '';
  const isWithinNoise = noise && !metric.openEnded && bound !== undefined && satisfies(metric, value, bound);
  const doubt = isWithinNoise ? ' It is too close to tell from the noise, so it does not count as met.' : '';
  return {
    ...failure,
    actual: noise ? formatValue(value, unit) : exactValue(value, unit),
    message: `${metric.name} is ${describeValue(reading)}, and must be ${expected}${inNumbers}.${doubt}`,
  };
}
