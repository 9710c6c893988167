// The board in Chromium. A console error, or a request to anywhere else, fails the test.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { afterAll, expect, onTestFinished } from 'vitest';
import { launchBrowser } from '../../../scripts/tools/browser.ts';

const AXE = fs.readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

let browser = null;
afterAll(async () => (await browser)?.close());

export async function openBoard(link, options = {}) {
  browser ??= launchBrowser();
  const context = await (await browser).newContext({ viewport: { width: 1300, height: 850 }, ...options });
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  const faults = [];
  let mayBeRefused = false;
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('request', (request) => new URL(request.url()).origin !== new URL(link).origin && faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults.filter((text) => !(mayBeRefused && text.startsWith('Failed to load resource')))).toEqual([]);
  });
  await page.goto(link);
  return {
    page,
    /** The browser itself logs each request that found no server, or was refused. */
    allowRefusals() {
      mayBeRefused = true;
    },
    see: (text, within = page) => within.getByText(text).first().waitFor(),
    press: (name, within = page) => within.getByRole('button', { name, exact: true }).click(),
    lane: (name) => page.getByRole('region', { name }),
    tab: (name) => page.getByRole('navigation', { name: 'This run' }).getByRole('link', { name }).click(),

    /** Expects no serious finding of axe, in either theme, and nothing wider than the window. */
    async audit() {
      await page.waitForFunction(() => !document.querySelector('.loading'));
      if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(AXE);
      const found = await page.evaluate(async () => {
        const { dataset, scrollWidth } = document.documentElement;
        const theme = dataset.theme;
        const { violations } = await window.axe.run();
        dataset.theme = theme === 'dark' ? 'light' : 'dark';
        violations.push(...(await window.axe.run({ runOnly: ['color-contrast'] })).violations);
        dataset.theme = theme;
        const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
        const lines = serious.flatMap(({ id, nodes }) =>
          nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 150)} ${failureSummary}`),
        );
        return scrollWidth > window.innerWidth ? [...lines, 'The page scrolls sideways.'] : lines;
      });
      expect(found).toEqual([]);
    },
  };
}
