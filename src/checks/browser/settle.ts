import { setTimeout as sleep } from 'node:timers/promises';
import type { Page, Request } from 'playwright-core';

const QUIET_MS = 250;
/** A page that polls or streams is never quiet, and one in an endless loop never paints. */
const LONGEST_MS = 3000;
const PAINTED = `new Promise((done) =>
  requestAnimationFrame(() => requestAnimationFrame(() => requestIdleCallback(() => done(), { timeout: 500 }))))`;

/** Whether the page's scripts never yield. One that is closed or has crashed answers at once, with an error. */
export function isFrozen(page: Page, limitMs: number): Promise<boolean> {
  const no = (): boolean => false;
  return Promise.race([page.evaluate('0').then(no, no), sleep(limitMs, true)]);
}

/**
 * Returns a wait for the page to finish its requests and paint. Errors and vitals come a moment after their cause,
 * and Playwright's own "networkidle" holds only once for each load.
 */
export function settlerOf(page: Page): () => Promise<void> {
  const open = new Set<Request>();
  let stirredAt = 0;
  const close = (request: Request): void => {
    open.delete(request);
    stirredAt = performance.now();
  };
  page.on('request', (request) => open.add(request));
  page.on('requestfinished', close).on('requestfailed', close);
  return async (): Promise<void> => {
    stirredAt = performance.now();
    const end = stirredAt + LONGEST_MS;
    while (performance.now() < end && (open.size > 0 || performance.now() - stirredAt < QUIET_MS)) await sleep(25);
    await Promise.race([page.evaluate(PAINTED).catch(() => {}), sleep(LONGEST_MS)]);
  };
}
