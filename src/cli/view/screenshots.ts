import { screenshotsOf } from '../../core/screenshots.ts';
import type { RunState } from '../../core/state.ts';
import { oneLine, plain } from '../../core/text.ts';
import type { Style } from '../output.ts';
import { table } from './layout.ts';

export function screenshotLines(state: RunState, style: Style): string[] {
  const rows = screenshotsOf(state).map(({ when, check, name, file }) => [
    when,
    oneLine(check, 40),
    oneLine(name, 30),
    plain(file),
  ]);
  return rows.length > 0 ? ['', style.bold('Screenshots'), ...table(rows)] : [];
}
