import type { Style } from '../../output.ts';
import { isTerminal } from '../../output.ts';
import type { Display } from './display.ts';
import { plainDisplay } from './plain-display.ts';

export async function openDisplay(style: Style): Promise<Display> {
  return isTerminal(process.stderr) ? (await import('./live-display.ts')).liveDisplay(style) : plainDisplay(style);
}
