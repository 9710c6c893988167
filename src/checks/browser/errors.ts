// Collects what goes wrong in a page.
import type { BrowserContext, Request } from 'playwright-core';
import { clip } from '../../core/shared/text.ts';
import type { PageError } from './job.ts';

const MAX_ERRORS = 50;
const MAX_CHARACTERS = 600;
const FRAME = /^\s+at (?:.*\()?(https?:\/\/\S+?):(\d+):\d+\)?$/m;
const PORT = /(?<=:\/\/[^\s/]+):\d+/g;
const ICON = /icon|\.(ico|svg|png|gif|jpe?g|webp|avif)$/i;

/**
 * Whether an entry of `ignore` occurs in one of the texts. Ports are left out of the texts unless the entry names a
 * port. Otherwise `404` would hide every error of an app on port 40412.
 */
function isIgnored(ignore: readonly string[], texts: readonly string[]): boolean {
  return ignore.some((part) => texts.some((text) => (/:\d/.test(part) ? text : text.replace(PORT, '')).includes(part)));
}

/** Whether the browser made this request for the tab's icon. A picture in the page has the type `image` instead. */
function isIcon(request: Request): boolean {
  return request.resourceType() === 'other' && ICON.test(new URL(request.url()).pathname);
}

/** Returns a list that grows as errors happen. A repeated error is listed once. */
export function watchErrors(context: BrowserContext, origin: string, ignore: readonly string[]): PageError[] {
  const errors: PageError[] = [];
  // The port differs from run to run, and would make the same failure look like a new one.
  const local = (text: string): string => text.replaceAll(`${origin}/`, '/');
  const add = (text: string, url = '', line?: number): void => {
    if (errors.length >= MAX_ERRORS || isIgnored(ignore, [text, url])) return;
    const error = { message: clip(local(text), MAX_CHARACTERS), ...(url && { source: local(url), line }) };
    if (!errors.some((other) => JSON.stringify(other) === JSON.stringify(error))) errors.push(error);
  };
  const named = (request: Request): string => `${request.method()} ${request.url()}`;

  context.on('console', (message) => {
    // Skip Chromium's console message about a failed request. The handlers below describe the failure better, and
    // Chromium also logs the message for the tab's icon, which no page asked for.
    const ofRequest = message.args().length === 0 && message.text().startsWith('Failed to load resource');
    if (ofRequest || !['error', 'assert'].includes(message.type())) return;
    const { url, lineNumber } = message.location();
    add(`Console error: ${message.text()}`, url, lineNumber + 1);
  });
  context.on('weberror', (thrown) => {
    const { name, message, stack = '' } = thrown.error();
    const [, url, line] = FRAME.exec(stack) ?? [];
    add(`Uncaught ${name || 'error'}: ${message}`, url, Number(line));
  });
  context.on('response', (response) => {
    if (response.status() >= 400 && !isIcon(response.request()))
      add(`${named(response.request())} answered ${response.status()}.`);
  });
  context.on('requestfailed', (request) => {
    const reason = request.failure()?.errorText;
    // Leaving a page aborts what it was loading.
    if (reason !== 'net::ERR_ABORTED' && !isIcon(request)) add(`${named(request)} failed: ${reason}.`);
  });
  context.on('page', (page) => page.on('crash', () => add('The page crashed.')));
  return errors;
}
