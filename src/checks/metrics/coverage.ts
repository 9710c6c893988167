// Reads the totals of coverage reports. A line such as `Lines : 93%` needs no reader of its own.

import type { Measurement, ToolReader } from './tool.ts';

/** For each tool: the line with its totals, and the names of each number in it. */
const TOTALS: readonly (readonly [line: RegExp, ...names: string[][]])[] = [
  // Istanbul, which Jest, Vitest, nyc and c8 use.
  [
    /^All files *\| *([\d.]+) *\| *([\d.]+) *\| *([\d.]+) *\| *([\d.]+) *\|/,
    ['statements'],
    ['branches'],
    ['functions'],
    ['lines', 'coverage'],
  ],
  // Node's test runner.
  [/^[#ℹ] all files *\| *([\d.]+) *\| *([\d.]+) *\| *([\d.]+) *\|/, ['lines', 'coverage'], ['branches'], ['functions']],
  // coverage.py and pytest-cov.
  [/^TOTAL(?: +\d+){2,4} +([\d.]+)% *$/, ['coverage']],
  // go tool cover -func. `go test` itself prints "coverage: 80%" for each package.
  [/^total:\s+\(statements\)\s+([\d.]+)%/, ['statements']],
];

export const coverage: ToolReader = () => (line) =>
  TOTALS.flatMap(([pattern, ...names]): Measurement[] => {
    const numbers = pattern.exec(line)?.slice(1) ?? [];
    return numbers.flatMap((value, at) =>
      (names[at] ?? []).map((measure) => ({ measure, value: Number(value), unit: '%' })),
    );
  });
