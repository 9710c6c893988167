// The validator of a check's `browser` table.
import { type BrowserCheck, portsOfPage, resolvePageUrl } from '../../core/goal/browser.ts';
import type { Check } from '../../core/goal/goal.ts';
import { portVariables, type Service } from '../../core/goal/services.ts';
import { InputError } from '../../core/shared/errors.ts';
import { table } from '../parse/table.ts';
import { described, duration, listOf, refined, scalar, text, type Validator } from '../parse/values.ts';
import type { BrowserInput } from './check-input.ts';

function parseUrl(url: string): string | undefined {
  return /^(\/|https?:\/\/)/.test(url) && URL.canParse(resolvePageUrl(url, () => '1')) ? url : undefined;
}

function parseViewport(written: string): BrowserCheck['viewport'] | undefined {
  const [, width = 0, height = 0] = (/^(\d+) ?[x×] ?(\d+)$/.exec(written) ?? []).map(Number);
  return [width, height].every((side) => side >= 100 && side <= 4000) ? { width, height } : undefined;
}

const keys = table({
  start: described(
    text('a command'),
    'Serves the app on $PORT. Leave it out if a service or another server has the page.',
  ),
  url: described(
    scalar('a path such as /cart, or an address that starts with http:// or https://', parseUrl),
    'The page: a path of the started app, or a whole address. Default: /.',
  ),
  steps: described(text('the path of a JavaScript file'), 'A module whose default export is async (page) => { … }.'),
  readyTimeout: described(duration(), 'The longest wait for the app to answer, and for the page to load. Default: 1m.'),
  stepTimeout: described(duration(), 'The longest wait of one Playwright call in the steps. Default: 10s.'),
  viewport: described(
    scalar('a width and a height from 100 to 4000, such as 390x844', parseViewport),
    'The size of the page. Default: 1280x720.',
  ),
  ignore: described(
    listOf(text('a part of an error’s message or address')),
    'Errors that contain one of these texts do not count.',
  ),
} satisfies Record<keyof BrowserInput, unknown>);

export const browser: Validator<BrowserCheck> = refined(keys, (given, refuse): BrowserCheck => {
  const { start, url = '/', steps, readyTimeout = 60_000, stepTimeout = 10_000, ignore = [] } = given;
  // On a fixed port, the check could reach another candidate's app, or an app that the user has running.
  if (start && !portsOfPage(url).includes('PORT'))
    refuse('with "start", expected a path such as /cart, or an address with $PORT in it', 'url');
  const viewport = given.viewport ?? { width: 1280, height: 720 };
  return { start, url, steps, readyMs: readyTimeout, stepMs: stepTimeout, viewport, ignore };
});

/** Throws if a page is on a port that nothing serves. The services may come from another file than the check. */
export function requireServedPages(checks: readonly Check[], services: readonly Service[]): void {
  for (const { name, browser: page } of checks) {
    const served = [...(page?.start || services.length === 1 ? ['PORT'] : []), ...portVariables(services)];
    const unserved = page && portsOfPage(page.url).find((variable) => !served.includes(variable));
    if (!unserved) continue;
    const example = services.length > 0 ? `, such as http://localhost:$${portVariables(services).at(-1)}/` : '';
    throw new InputError(
      `Nothing serves $${unserved} for the check "${name}". It needs "start", a command that serves the app on $PORT, or the whole "url" of a page that is served${example}.`,
    );
  }
}
