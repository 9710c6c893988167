// Runs one browser check, from the app's start to the last screenshot.
import path from 'node:path';
import type { Browser, BrowserContext, Page } from 'playwright-core';
import { resolvePageUrl } from '../../core/goal/browser.ts';
import { errorMessage } from '../../core/shared/errors.ts';
import { clip, oneLine } from '../../core/shared/text.ts';
import { type App, waitForApp } from './app.ts';
import { launchChromium } from './chromium.ts';
import { watchErrors } from './errors.ts';
import { type BrowserJob, MAX_SCREENSHOTS, screenshotFile, type Visit } from './job.ts';
import { createIdleWaiter, isFrozen } from './settle.ts';
import { loadSteps, runSteps, type Steps } from './steps.ts';
import { watchVitals } from './vitals.ts';

const SCREENSHOT_MS = 15_000;
const EMPTY_VISIT: Visit = { errors: [], vitals: {}, screenshots: [] };

/** Problems with the check itself are looked for first, so that an app that is down cannot hide them. */
export async function visitPage(job: BrowserJob, app: App | undefined): Promise<Visit> {
  const { PORT = '' } = process.env;
  if (app && !PORT) return { ...EMPTY_VISIT, broken: 'There is no free port on loopback for the app.' };
  const loaded = job.steps === undefined ? undefined : await loadSteps(job.steps);
  if (loaded && 'error' in loaded) return { ...EMPTY_VISIT, broken: loaded.error };
  let browser: Browser;
  try {
    browser = await launchChromium(job);
  } catch (error) {
    return { ...EMPTY_VISIT, broken: `${job.chromium} did not start: ${whyNotStarted(errorMessage(error))}` };
  }
  try {
    const address = resolvePageUrl(job.url, (variable) => process.env[variable] ?? '');
    const unopened = app && (await waitForApp(app, address, job.readyMs));
    if (unopened) return { ...EMPTY_VISIT, unopened };
    const visit = await browse(browser, job, address, loaded?.steps);
    if (visit.unopened) return { ...visit, unopened: app?.explain(visit.unopened) ?? visit.unopened };
    return { ...visit, appEnded: app?.failure() && app.explain(`${app.failure()} while the page was open.`) };
  } finally {
    await browser.close();
  }
}

/** Playwright's message is mostly the command line. The browser's own output is in the lines marked `[err]`. */
function whyNotStarted(message: string): string {
  const errorLines = new Set([...message.matchAll(/\[err\] (.+)/g)].map(([, line]) => line));
  return clip([...errorLines].slice(-5).join('\n') || (message.split('\n')[0] ?? ''), 1000);
}

async function browse(browser: Browser, job: BrowserJob, address: string, steps: Steps | undefined): Promise<Visit> {
  const { origin } = new URL(address);
  const context = await browser.newContext({ viewport: job.viewport, baseURL: origin });
  context.setDefaultTimeout(job.stepMs);
  const errors = watchErrors(context, origin, job.ignore);
  const vitals = await watchVitals(context, job.inPage);
  const page = await context.newPage();
  const settle = createIdleWaiter(page);
  const screenshots: string[] = [];
  const capture = async (name: string): Promise<void> => {
    const file = path.join(job.folder, screenshotFile(screenshots.length));
    screenshots.push(name);
    await page.screenshot({ path: file, animations: 'disabled', timeout: SCREENSHOT_MS });
  };
  const screenshot = async (name: string): Promise<void> => {
    if (screenshots.length >= MAX_SCREENSHOTS - 1)
      throw new Error(`The steps may take ${MAX_SCREENSHOTS - 1} screenshots.`);
    await capture(oneLine(String(name ?? 'screenshot'), 60));
  };

  const unopened = await open(page, address, job);
  // The first input ends the measurement of LCP, so let the page paint before the steps begin.
  await settle();
  const run = steps && !unopened ? await runSteps(() => steps(page, { screenshot }), settle) : undefined;
  // Copy the errors and vitals now, because taking a screenshot and closing the page can change them.
  const seen = unopened ? { errors: [], vitals: {} } : { errors: [...errors], vitals: vitals() };
  if (await isFrozen(page, job.stepMs)) {
    return {
      ...seen,
      errors: [...seen.errors, { message: 'The page has stopped responding.' }],
      unopened,
      failedStep: run?.failure,
      screenshots,
    };
  }
  await capture('end').catch((error) => console.log(`[no screenshot: ${oneLine(errorMessage(error), 200)}]`));
  const failedStep = run?.failure ?? (await run?.failureAfterClosing(() => close(browser, context)));
  return { ...seen, unopened, failedStep, screenshots };
}

async function close(browser: Browser, context: BrowserContext): Promise<void> {
  // A route handler may still be running for a page that polls. The steps could not have awaited it, so ignore its
  // errors.
  const routers = [context, ...context.pages()];
  await Promise.allSettled(routers.map((each) => each.unrouteAll({ behavior: 'ignoreErrors' })));
  await context.close().catch(() => {});
  await browser.close();
}

/** Why the page did not open, if it did not. */
async function open(page: Page, address: string, { url, readyMs }: BrowserJob): Promise<string | undefined> {
  try {
    const status = (await page.goto(address, { timeout: readyMs }))?.status() ?? 200;
    return status >= 400 ? `${url} answered ${status}.` : undefined;
  } catch (error) {
    const reason = errorMessage(error).replace(/^page\.goto: | at http.*|\.?\n.*/gs, '');
    return `${url} did not load: ${reason}.`;
  }
}
