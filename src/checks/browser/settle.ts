import { setTimeout as sleep } from 'node:timers/promises';
import type { Page, Request } from 'playwright-core';

const QUIET_MS = 250;
/** The longest wait. A page that polls or streams is never idle, and a page in an endless loop never paints. */
const LONGEST_MS = 3000;
const PAINTED = `new Promise((done) =>
  requestAnimationFrame(() => requestAnimationFrame(() => requestIdleCallback(() => done(), { timeout: 500 }))))`;

/** Whether the page's scripts block it for `limitMs`. A closed or crashed page answers at once, with an error. */
export function isFrozen(page: Page, limitMs: number): Promise<boolean> {
  const no = (): boolean => false;
  return Promise.race([page.evaluate('0').then(no, no), sleep(limitMs, true)]);
}

/**
 * Returns a function that waits until the page has finished its requests and has painted. Errors and vitals arrive a
 * moment after their cause, and Playwright's own "networkidle" fires only once for each page load.
 */
export function createIdleWaiter(page: Page): () => Promise<void> {
  const open = new Set<Request>();
  let lastActivityAt = 0;
  const close = (request: Request): void => {
    open.delete(request);
    lastActivityAt = performance.now();
  };
  page.on('request', (request) => open.add(request));
  page.on('requestfinished', close).on('requestfailed', close);
  return async (): Promise<void> => {
    lastActivityAt = performance.now();
    const end = lastActivityAt + LONGEST_MS;
    while (performance.now() < end && (open.size > 0 || performance.now() - lastActivityAt < QUIET_MS)) await sleep(25);
    await Promise.race([page.evaluate(PAINTED).catch(() => {}), sleep(LONGEST_MS)]);
  };
}
