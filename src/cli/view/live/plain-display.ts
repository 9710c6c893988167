import { oneLine } from '../../../core/shared/text.ts';
import type { Style } from '../../output.ts';
import { row } from '../layout.ts';
import type { Display } from './display.ts';

/** During a long step, the latest activity is printed this often, to show that the run is alive. */
const ACTIVITY_MS = 30_000;

export function plainDisplay(style: Style): Display {
  let printedAt = performance.now();
  const print = (lines: string[]): void => {
    if (lines.length === 0) return;
    printedAt = performance.now();
    process.stderr.write(`${lines.join('\n')}\n`);
  };
  return {
    print,
    activity(text: string): void {
      if (performance.now() - printedAt >= ACTIVITY_MS) print([row('', style.dim(oneLine(text, 100)))]);
    },
    pause: () => (): void => {},
    close(): void {},
  };
}
