/** One measured line of the report. A figure without a target only helps to explain the other figures. */
export interface Figure {
  name: string;
  measured: string;
  target?: { text: string; holds: boolean };
}

export function atMost(name: string, value: number, limit: number, unit: string, digits = 2): Figure {
  return {
    name,
    measured: `${value.toFixed(digits)}${unit}`,
    target: { text: `at most ${limit}${unit}`, holds: value <= limit },
  };
}

export function atLeast(name: string, value: number, limit: number, unit: string, digits = 2): Figure {
  return {
    ...atMost(name, value, limit, unit, digits),
    target: { text: `at least ${limit}${unit}`, holds: value >= limit },
  };
}

export function milliseconds(name: string, value: number): Figure {
  return { name, measured: `${value.toFixed(value < 100 ? 1 : 0)} ms` };
}

export function misses({ target }: Figure): boolean {
  return target?.holds === false;
}

/** A Markdown table that also reads well on a terminal. */
export function formatTable(figures: readonly Figure[]): string {
  const head = ['Figure', 'Measured', 'Target'];
  const rows = figures.map(({ name, measured, target }) => [
    name,
    measured,
    target ? `${target.text}: ${target.holds ? 'holds' : 'MISSED'}` : '',
  ]);
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column]?.length ?? 0)));
  const line = (cells: string[]): string => `| ${cells.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(' | ')} |`;
  return [head, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}
