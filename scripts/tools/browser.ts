import { type Browser, chromium } from 'playwright-core';
import { NO_BACKGROUND_FLAGS } from '../../src/checks/browser/chromium.ts';
import { findBrowser } from '../../src/checks/browser/find.ts';

/** For the board's tests and benchmarks. */
export function launchBrowser(): Promise<Browser> {
  const found = findBrowser(process.env);
  if ('missing' in found) throw new Error(found.missing);
  return chromium.launch({ executablePath: found.program, args: NO_BACKGROUND_FLAGS });
}
