import { stripVTControlCharacters } from 'node:util';
import { plain } from '../../core/shared/text.ts';

const LABEL_WIDTH = 10;

function widthOf(styled: string): number {
  return stripVTControlCharacters(styled).length;
}

function padded(styled: string, width: number): string {
  return styled + ' '.repeat(Math.max(0, width - widthOf(styled)));
}

/** A label, and text that keeps to its column. On a terminal it is wrapped between words. */
export function row(label: string, text: string, labelWidth = LABEL_WIDTH): string {
  const columns = process.stdout.columns || process.stderr.columns || Number.POSITIVE_INFINITY;
  const lines = text.split('\n').flatMap((line) => wrapped(line, Math.max(30, columns - labelWidth - 1)));
  return `${padded(label, labelWidth - 1)} ${lines.join(`\n${' '.repeat(labelWidth)}`)}`.trimEnd();
}

function wrapped(line: string, width: number): string[] {
  if (widthOf(line) <= width) return [line];
  const lines: string[] = [];
  for (const word of line.split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && widthOf(last) + widthOf(word) < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

export function table(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, at) =>
    rows.reduce((most, cells) => Math.max(most, widthOf(cells[at] ?? '')), 0),
  );
  return rows.map((cells) =>
    cells
      .map((cell, at) => padded(cell, widths[at] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** Names from outside, such as paths, made safe to print. */
export function plainAll(items: readonly string[]): string[] {
  return items.map((item) => plain(item).replace(/[\n\t]/g, ' '));
}
