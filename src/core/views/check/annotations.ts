// A check's report as the workflow commands that GitHub Actions shows on a pull request's lines.

import type { RunState } from '../../journal/state.ts';
import { clip, oneLine, stripControlCharacters } from '../../shared/text.ts';
import type { CheckNote } from './notes.ts';
import { listCheckNotes } from './notes.ts';

const COMMANDS: Record<CheckNote['level'], string> = { error: 'error', warning: 'warning', note: 'notice' };

export function checkAsAnnotations(state: RunState): string {
  return listCheckNotes(state).map(annotation).join('');
}

function annotation({ level, title, text, file, line }: CheckNote): string {
  const properties = Object.entries({ file, line: line || undefined, title: oneLine(title, 200) })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${escaped(String(value)).replace(/[:,]/g, encodeURIComponent)}`);
  return `::${COMMANDS[level]} ${properties.join(',')}::${escaped(clip(text, 2000))}\n`;
}

/** A line break would let a test's output start a command of its own. */
function escaped(text: string): string {
  return stripControlCharacters(text).replace(/[%\r\n]/g, encodeURIComponent);
}
