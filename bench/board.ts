import fs from 'node:fs';
import path from 'node:path';
import type { Browser } from 'playwright-core';
import { launchBrowser } from '../scripts/tools/browser.ts';
import type { ServerLinks } from '../src/server/serve.ts';
import { runFolder } from '../src/store/home.ts';
import { atMost, type Figure, milliseconds } from './figure.ts';
import { fillStore } from './filled.ts';
import { serving } from './loops/serving.ts';
import { withProject } from './project.ts';
import { interleave, median } from './rounds.ts';

const LOG_LINES = 2_000_000;
/** Each line has fifty bytes. */
const logLine = (at: number): string => `${`Line ${at} of a very long log`.padEnd(49, '.')}\n`;

export function board(): Promise<Figure[]> {
  return withProject({ 'README.md': '' }, async (project) => {
    const few = await fillStore(project, 100);
    const many = await fillStore(project, 10_000);
    const log = path.join(runFolder(few.env.PAWL_HOME as string, few.id), '9999-long.log');
    fs.writeFileSync(log, Array.from({ length: LOG_LINES }, (_, at) => logLine(at + 1)).join(''));
    const browser = await launchBrowser();
    const measure = async (small: ServerLinks, large: ServerLinks): Promise<Figure[]> => {
      const compare = async (
        name: string,
        rounds: number,
        time: (at: ServerLinks) => Promise<number>,
      ): Promise<Figure[]> => {
        const times = await interleave(rounds, {
          few: (): Promise<number> => time(small),
          many: (): Promise<number> => time(large),
        });
        return [
          milliseconds(`${name} with 100 runs`, median(times.few)),
          milliseconds('With 10,000', median(times.many)),
          atMost('The second against the first', median(times.many) / median(times.few), 2, '×'),
        ];
      };
      return [
        ...(await compare('The first cards', 9, (at) => firstPaint(browser, at))),
        ...(await compare('The list query', 200, (at) => query(at, 'board'))),
        milliseconds('A search that finds nothing among 10,000', median(await searches(large))),
        ...(await longLog(browser, small, few.id)),
      ];
    };
    return serving(few, (small) => serving(many, (large) => measure(small, large))).finally(() => browser.close());
  });
}

async function query({ url, token }: ServerLinks, route: string): Promise<number> {
  const started = performance.now();
  const response = await fetch(`${url}/api/${route}`, { headers: { authorization: `Bearer ${token}` } });
  if (!response.ok) throw new Error(await response.text());
  await response.json();
  return performance.now() - started;
}

async function searches(at: ServerLinks): Promise<number[]> {
  return (await interleave(20, { search: (): Promise<number> => query(at, 'board?search=nowhere') })).search;
}

/** From the start of the navigation, with an empty cache, to the frame after the first card appears. */
async function firstPaint(browser: Browser, { link }: ServerLinks): Promise<number> {
  const page = await browser.newPage({ bypassCSP: true });
  await page.goto(link, { waitUntil: 'commit' });
  const painted = await page.waitForFunction(
    `document.querySelector('.card') && new Promise((done) => requestAnimationFrame(() => done(performance.now())))`,
  );
  return (painted.jsonValue() as Promise<number>).finally(() => page.close());
}

async function longLog(browser: Browser, { link }: ServerLinks, id: string): Promise<Figure[]> {
  const page = await browser.newPage({ bypassCSP: true });
  await page.goto(link);
  await page.locator('.card').first().waitFor();
  const shown = (line: number): Promise<unknown> =>
    page.waitForFunction(`document.querySelector('.log pre')?.textContent.includes('Line ${line} of')`);
  const started = performance.now();
  await page.evaluate(`window.longest = 0; let last = performance.now();
    setInterval(() => { longest = Math.max(longest, performance.now() - last); last = performance.now(); }, 4);
    location.hash = '/runs/${id}/logs'`);
  await shown(LOG_LINES);
  const opened = performance.now() - started;
  await page.getByRole('button', { name: 'Beginning' }).click();
  await shown(1);
  return [
    milliseconds('Opening a log of 100 MB', opened),
    atMost(
      'The longest that the page stood still, then and on going to its beginning',
      await page.evaluate<number>('longest'),
      200,
      ' ms',
      0,
    ),
  ];
}
