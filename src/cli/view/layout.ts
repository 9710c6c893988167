import { stripVTControlCharacters } from 'node:util';
import { stripControlCharacters } from '../../core/shared/text.ts';

const LABEL_WIDTH = 10;

function visibleWidth(styled: string): number {
  return stripVTControlCharacters(styled).length;
}

function padToWidth(styled: string, width: number): string {
  return styled + ' '.repeat(Math.max(0, width - visibleWidth(styled)));
}

/** A label, with text in a column to its right. On a terminal, the text is wrapped between words. */
export function row(label: string, text: string, labelWidth = LABEL_WIDTH): string {
  const columns = process.stdout.columns || process.stderr.columns || Number.POSITIVE_INFINITY;
  const lines = text.split('\n').flatMap((line) => wrapLine(line, Math.max(30, columns - labelWidth - 1)));
  return `${padToWidth(label, labelWidth - 1)} ${lines.join(`\n${' '.repeat(labelWidth)}`)}`.trimEnd();
}

function wrapLine(line: string, width: number): string[] {
  if (visibleWidth(line) <= width) return [line];
  const lines: string[] = [];
  for (const word of line.split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && visibleWidth(last) + visibleWidth(word) < width)
      lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

export function table(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, at) =>
    rows.reduce((most, cells) => Math.max(most, visibleWidth(cells[at] ?? '')), 0),
  );
  return rows.map((cells) =>
    cells
      .map((cell, at) => padToWidth(cell, widths[at] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** Makes untrusted names, such as paths, safe to print on one line. */
export function plainAll(items: readonly string[]): string[] {
  return items.map((item) => stripControlCharacters(item).replace(/[\n\t]/g, ' '));
}
