// Reads the values of metrics from a check's output.

import type { CheckResult } from '../../core/checks/result.ts';
import { middleOf } from '../../core/metrics/statistics.ts';
import { convert } from '../../core/metrics/units.ts';
import { stripControlCharacters } from '../../core/shared/text.ts';
import { BENCHMARK_READERS } from './benchmarks.ts';
import { coverage } from './coverage.ts';
import { readNamedValue, VALUES_KEPT, type Values } from './named-values.ts';
import type { Measurement } from './tool.ts';

/** No tool prints a longer line of results. */
const TOOL_LINE_CHARACTERS = 1000;
const MEASUREMENTS_KEPT = 10_000;
/** A script may print a tool's number again, rounded. */
const ROUNDING = 0.01;

type MetricValues = Pick<CheckResult, 'metrics' | 'metricUnits' | 'metricLines' | 'metricConflicts'>;
type Found = { value: number; unit?: string; lines?: number } | { conflict: string[] };

export interface MetricReader {
  line(text: string): void;
  /** A name for which the output gave different values is a conflict, and has no value. */
  values(): MetricValues;
}

export function readMetrics(names: readonly string[]): MetricReader {
  const tools = [...BENCHMARK_READERS, coverage].map((makeReader) => makeReader());
  const readers = names.map((name) => ({ name, named: readNamedValue(name), measured: [] as Measurement[] }));
  return {
    line(printed: string): void {
      const text = printed.includes('\x1b') ? stripControlCharacters(printed) : printed;
      const measurements = text.length > TOOL_LINE_CHARACTERS ? [] : tools.flatMap((read) => read(text));
      for (const { name, named, measured } of readers) {
        const own = measurements.filter((each) => isNamed(each, name));
        if (own.length === 0) named.line(text);
        else if (measured.length < MEASUREMENTS_KEPT) measured.push(...own);
      }
    },
    values: (): MetricValues =>
      toValues(
        readers.map(({ name, named, measured }) => [name, combine(fromNamed(named.values()), fromTools(measured))]),
      ),
  };
}

function isNamed({ subject, measure, isMain }: Measurement, name: string): boolean {
  const measures = isMain ? [measure, 'time'] : [measure];
  const ofSubject = subject ? [...measures.map((each) => `${subject} ${each}`), ...(isMain ? [subject] : [])] : [];
  return [...measures, ...ofSubject].some((each) => each.toLowerCase() === name.toLowerCase());
}

function fromNamed(values: Values): Found | undefined {
  const [first, second] = values;
  if (second) return { conflict: [...values.keys()].map(String) };
  return first && Number.isFinite(first[0]) ? { value: first[0], unit: first[1] } : undefined;
}

/** A benchmark that ran several times, as with Go's `-count`, gives its median. */
function fromTools(measured: readonly Measurement[]): Found | undefined {
  const [first] = measured;
  if (!first) return undefined;
  const keyOf = ({ subject, value }: Measurement): string => subject ?? String(value);
  const different = [...new Map(measured.map((each) => [keyOf(each), each])).values()].slice(0, VALUES_KEPT);
  if (different.length > 1)
    return { conflict: different.map(({ subject, value }) => (subject ? `${value} for ${subject}` : String(value))) };
  const values = measured.flatMap(({ value, unit }) => convert(value, unit, first.unit) ?? []);
  return { value: middleOf(values) as number, unit: first.unit, lines: values.length };
}

/** The code under test could print a better number than the tool has measured, so the two must agree. */
function combine(named: Found | undefined, ofTool: Found | undefined): Found | undefined {
  if (!named || !ofTool || 'conflict' in named) return named ?? ofTool;
  if ('conflict' in ofTool) return { conflict: [String(named.value), ...ofTool.conflict] };
  const measured = convert(ofTool.value, ofTool.unit, named.unit) ?? Number.NaN;
  const agree = Math.abs(measured - named.value) <= ROUNDING * Math.abs(measured);
  return agree
    ? { ...ofTool, value: named.value, unit: named.unit ?? ofTool.unit }
    : { conflict: [named.value, ofTool.value].map(String) };
}

function toValues(found: readonly (readonly [name: string, found: Found | undefined])[]): MetricValues {
  const read = found.flatMap(([name, each]) => (each && 'value' in each ? { name, ...each } : []));
  const units = read.flatMap(({ name, unit }) => (unit ? [[name, unit]] : []));
  const lineCounts = read.flatMap(({ name, lines }) => (lines ? [[name, lines]] : []));
  const conflicts = found.flatMap(([name, each]) => (each && 'conflict' in each ? [[name, each.conflict]] : []));
  return {
    metrics: Object.fromEntries(read.map(({ name, value }) => [name, value])),
    metricUnits: units.length > 0 ? Object.fromEntries(units) : undefined,
    metricLines: lineCounts.length > 0 ? Object.fromEntries(lineCounts) : undefined,
    metricConflicts: conflicts.length > 0 ? Object.fromEntries(conflicts) : undefined,
  };
}
