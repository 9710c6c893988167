import { oneLine } from '../../shared/text.ts';
import { linesNotIn } from '../../source/lines.ts';

const LINES_SHOWN = 6;

/** A changed file's texts. A version that does not exist is empty. */
export interface ChangedText {
  path: string;
  before: string;
  after: string;
}

/** The first lines that only the old text has, and the first that only the new text has. */
export function changedLines(before: string, after: string): { before: string; after: string } {
  return { before: onlyIn(before, after), after: onlyIn(after, before) };
}

function onlyIn(text: string, other: string): string {
  const lines = linesNotIn(text, other).map((line) => oneLine(line.text.slice(0, 2000), 200));
  return [...lines.slice(0, LINES_SHOWN), ...(lines.length > LINES_SHOWN ? ['…'] : [])].join('\n');
}
