import type { BrowserContext } from 'playwright-core';
import { VITALS, type Vitals } from './job.ts';

/** Returns a reader of each vital's worst value, over all the pages that have loaded by then. */
export async function watchVitals(context: BrowserContext, inPage: string): Promise<() => Vitals> {
  // An id stands for one vital of one page load, whose latest report is the one that counts.
  const reports = new Map<string, { name: string; value: number }>();
  await context.exposeFunction('__pawlVital', (name: string, id: string, value: number) => {
    reports.set(id, { name: name.toLowerCase(), value });
  });
  await context.addInitScript({ path: inPage });
  return (): Vitals =>
    Object.fromEntries(
      VITALS.flatMap((vital) => {
        const values = [...reports.values()].filter(({ name }) => name === vital).map(({ value }) => value);
        return values.length > 0 ? [[vital, Number(Math.max(...values).toFixed(vital === 'cls' ? 4 : 0))]] : [];
      }),
    );
}
