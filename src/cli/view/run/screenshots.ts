import type { RunState } from '../../../core/journal/state.ts';
import { oneLine, stripControlCharacters } from '../../../core/shared/text.ts';
import { listScreenshots } from '../../../core/views/screenshots.ts';
import type { Style } from '../../output.ts';
import { table } from '../layout.ts';

export function screenshotLines(state: RunState, style: Style): string[] {
  const rows = listScreenshots(state).map(({ when, check, name, file }) => [
    when,
    oneLine(check, 40),
    oneLine(name, 30),
    stripControlCharacters(file),
  ]);
  return rows.length > 0 ? ['', style.bold('Screenshots'), ...table(rows)] : [];
}
