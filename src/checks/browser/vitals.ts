import type { BrowserContext } from 'playwright-core';
import { VITALS, type Vitals } from './job.ts';

/** Returns a function that gives each vital's worst value, over all the pages that have loaded so far. */
export async function watchVitals(context: BrowserContext, inPage: string): Promise<() => Vitals> {
  // An id identifies one vital of one page load. Only the latest report for an id counts.
  const reports = new Map<string, { name: string; value: number }>();
  await context.exposeFunction('__pawlVital', (name: string, id: string, value: number) => {
    reports.set(id, { name: name.toLowerCase(), value });
  });
  await context.addInitScript({ path: inPage });
  return (): Vitals => {
    const worst: Vitals = {};
    for (const vital of VITALS) {
      const values = [...reports.values()].filter(({ name }) => name === vital).map(({ value }) => value);
      const decimals = vital === 'cls' ? 4 : 0;
      if (values.length > 0) worst[vital] = Number(Math.max(...values).toFixed(decimals));
    }
    return worst;
  };
}
