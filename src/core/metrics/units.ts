// The units of measured values. Benchmarks choose a unit to fit each value, so two runs may print different ones.

import type { Metric } from '../goal/goal.ts';
import { parseBuiltIn } from './built-in.ts';

export type Dimension = 'time' | 'size' | 'share' | 'count';

/** Each unit's dimension, its size in the smallest unit of that dimension, and the ways in which it is written. */
const UNITS: Record<string, readonly [Dimension, number, RegExp]> = {
  ps: ['time', 1, /^ps$/],
  ns: ['time', 1e3, /^ns$/],
  µs: ['time', 1e6, /^[uµμ]s$/],
  ms: ['time', 1e9, /^(ms|milliseconds?)$/],
  s: ['time', 1e12, /^s(ecs?|econds?)?$/],
  min: ['time', 60e12, /^(m|min(s|utes?)?)$/],
  h: ['time', 3600e12, /^(h|hours?)$/],
  B: ['size', 1, /^(B|bytes?)$/],
  kB: ['size', 1e3, /^kB$/i],
  MB: ['size', 1e6, /^MB$/i],
  GB: ['size', 1e9, /^GB$/i],
  KiB: ['size', 2 ** 10, /^KiB$/i],
  MiB: ['size', 2 ** 20, /^MiB$/i],
  GiB: ['size', 2 ** 30, /^GiB$/i],
  '%': ['share', 1, /^%$/],
  k: ['count', 1e3, /^k$/i],
  M: ['count', 1e6, /^M$/],
  G: ['count', 1e9, /^G$/],
};

const SPEED_NAME =
  /(^|[^a-z])([nuµm]?s|secs?|seconds|lcp|fcp|ttfb|inp|tbt|p\d\d)([^a-z]|$)|time|duration|latency|elapsed|bench/i;

/** A rate, or something other than time that a benchmark counts. */
const NOT_A_TIME = /(\/|per.?)s(ec(ond)?)?$|(?<!ns)\/op$|(^|[^a-z])(hz|ops|allocs)([^a-z]|$)/i;

/** The usual spelling of a unit. "ns/op" is a time, like "ns". Undefined for a word that is no known unit. */
export function parseUnit(word: string): string | undefined {
  const bare = word.replace(/\/(op|iter)$/, '');
  return Object.entries(UNITS).find(([, [, , spelling]]) => spelling.test(bare))?.[0];
}

export function dimensionOf(unit: string | undefined): Dimension | undefined {
  return unit === undefined ? undefined : UNITS[unit]?.[0];
}

/** Whether the value depends on how fast the machine is. Without a unit, only the name can tell. */
export function isAboutSpeed({ name }: Metric, unit: string | undefined): boolean {
  if (parseBuiltIn(name) || dimensionOf(unit) === 'time') return dimensionOf(unit) === 'time';
  return dimensionOf(unit) !== 'size' && (SPEED_NAME.test(name) || /perf|\bhz\b|\bops\b/i.test(name));
}

export function isTiming({ name }: Metric, unit: string | undefined): boolean {
  if (unit !== undefined) return dimensionOf(unit) === 'time';
  return SPEED_NAME.test(name) && !NOT_A_TIME.test(name) && !parseBuiltIn(name);
}

/** Undefined if the units measure different things. A value without a unit is taken as it is, except beside "1.2k". */
export function convert(value: number, from: string | undefined, to: string | undefined): number | undefined {
  const plain = [dimensionOf(from), dimensionOf(to)].includes('count') ? (['count', 1] as const) : undefined;
  const source = UNITS[from ?? ''] ?? plain;
  const target = UNITS[to ?? ''] ?? plain;
  if (!source || !target || from === to) return value;
  // Tools such as du print a size as "512M".
  const fits = source[0] === target[0] || [source[0], target[0]].sort().join() === 'count,size';
  return fits ? Number(((value * source[1]) / target[1]).toPrecision(12)) : undefined;
}

export function formatValue(value: number, unit: string | undefined): string {
  const rounded = Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4));
  if (unit === undefined) return String(rounded);
  return unit === '%' ? `${rounded}%` : `${rounded} ${unit}`;
}
