// Reads what benchmark tools print by default.

import { parseUnit } from '../../core/metrics/units.ts';
import { type Measurement, parseNumber, type ToolReader } from './tool.ts';

/** `BenchmarkParse-8   1000   2191 ns/op   128 B/op`. If the benchmark prints anything, its numbers get a line alone. */
const go: ToolReader = () => {
  let subject: string | undefined;
  return (line): Measurement[] => {
    subject = /^(Benchmark\S*?)(?:-\d+)?(?:\s|$)/.exec(line)?.[1] ?? subject;
    const [, numbers] =
      /^(?:Benchmark\S*)?\s+\d+\t\s*([\d.]+ \S+\/\S+.*)$/.exec(line) ?? /^Benchmark\S* +\d+ +(\d.*)$/.exec(line) ?? [];
    if (!subject || !numbers) return [];
    return [...numbers.matchAll(/([\d.e+]+) (\S+)/g)].map(([, value, measure = '']) => ({
      subject,
      measure,
      isMain: measure === 'ns/op',
      value: Number(value),
      unit: parseUnit(measure),
    }));
  };
};

/** `test parse ... bench:   1,234 ns/iter (+/- 56)`, from Rust's own harness. */
const libtest: ToolReader = () => (line) => {
  const [, subject, value] = /^test (.+?) +\.\.\. bench: +([\d,.]+) ns\/iter/.exec(line) ?? [];
  return subject ? [{ subject, measure: 'ns/iter', isMain: true, value: parseNumber(value), unit: 'ns' }] : [];
};

/** `parse   time:   [2.50 ms 2.53 ms 2.55 ms]`, with the estimate in the middle. A long name has the line before. */
const criterion: ToolReader = () => {
  let previous = '';
  return (line): Measurement[] => {
    const [, name, value, unit = ''] = /^(.*?) time: +\[[\d.]+ \S+ ([\d.]+) (\S+) [\d.]+ \S+\]/.exec(line) ?? [];
    const subject = name?.trim() || previous;
    previous = line.trim();
    return value ? [{ subject, measure: 'time', isMain: true, value: Number(value), unit: parseUnit(unit) }] : [];
  };
};

/** `Benchmark 1: COMMAND`, then `Time (mean ± σ):   12.3 ms ±  0.4 ms` and `Range (min … max):  11.9 ms …  13.0 ms`. */
const hyperfine: ToolReader = () => {
  let subject: string | undefined;
  const measured = (measure: string, value: string | undefined, unit = ''): Measurement[] =>
    value ? [{ subject, measure, isMain: measure === 'mean', value: Number(value), unit: parseUnit(unit) }] : [];
  return (line): Measurement[] => {
    subject = /^Benchmark #?\d+: (.+)$/.exec(line)?.[1] ?? subject;
    const [, mean, meanUnit] = /^ +Time \((?:mean ± σ|abs ≡)\): +([\d.]+) (\S+)/.exec(line) ?? [];
    const [, min, minUnit, max, maxUnit] = /^ +Range \(min … max\): +([\d.]+) (\S+) … +([\d.]+) (\S+)/.exec(line) ?? [];
    return [...measured('mean', mean, meanUnit), ...measured('min', min, minUnit), ...measured('max', max, maxUnit)];
  };
};

const PYTEST_TIMES = ['min', 'max', 'mean', 'stddev', 'median', 'iqr'];
const PYTEST_OPS_SCALE: Record<string, number> = { K: 1e3, M: 1e6 };

/** A table under `Name (time in us)  Min  Max  Mean …`. A cell may be followed by its ratio to the best, in brackets. */
const pytestBenchmark: ToolReader = () => {
  let table: { unit?: string; columns: string[]; opsScale: number } | undefined;
  return (line): Measurement[] => {
    const [, unit, titles] = /^Name \(time in (\S+)\) +(.+)$/.exec(line) ?? [];
    if (unit && titles) {
      const columns = titles
        .replace(/ ?\([^()]*\)/g, '')
        .trim()
        .toLowerCase()
        .split(/ +/);
      table = { unit: parseUnit(unit), columns, opsScale: PYTEST_OPS_SCALE[/\((\w)ops/.exec(titles)?.[1] ?? ''] ?? 1 };
    } else if (line.trim() === '') table = undefined;
    if (!table) return [];
    const { columns, unit: timeUnit, opsScale } = table;
    const isMain = (column: string): boolean => column === (columns.includes('median') ? 'median' : 'mean');
    return readRow(line.replace(/(?<=\d) \((?:>?[\d.]+|inf)\)/g, ''), columns).flatMap((cell): Measurement[] => {
      if (cell.measure === 'ops') return [{ ...cell, value: cell.value * opsScale }];
      return PYTEST_TIMES.includes(cell.measure) ? [{ ...cell, unit: timeUnit, isMain: isMain(cell.measure) }] : [];
    });
  };
};

/** A table under `name  hz  min  max  mean  p75 …`, whose rows start with a dot. Times are in milliseconds. */
const vitestBench: ToolReader = () => {
  let columns: string[] = [];
  return (line): Measurement[] => {
    columns = /^ +name +(hz +min .+)$/.exec(line)?.[1]?.trim().split(/ +/) ?? columns;
    const row = /^ +· (.+)$/.exec(line)?.[1]?.replace(/ +(fastest|slowest) *$/, '') ?? '';
    return readRow(row, columns)
      .filter(({ measure }) => measure !== 'rme' && measure !== 'samples')
      .map((cell) => (cell.measure === 'hz' ? cell : { ...cell, unit: 'ms', isMain: cell.measure === 'mean' }));
  };
};

/** The last cells of a row belong to the columns, and what is before them is the name, which may have spaces. */
function readRow(row: string, columns: readonly string[]): Measurement[] {
  const words = row.trim().split(/ +/);
  const cells = words.slice(-columns.length);
  const subject = words.slice(0, -columns.length).join(' ');
  if (!subject || !cells.every((cell) => /^±?\d/.test(cell))) return [];
  return columns.map((measure, at) => ({ subject, measure, value: parseNumber(cells[at]) }));
}

export const BENCHMARK_READERS: readonly ToolReader[] = [
  go,
  libtest,
  criterion,
  hyperfine,
  pytestBenchmark,
  vitestBench,
];
