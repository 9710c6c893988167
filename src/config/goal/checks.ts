// A check as people write it.
import * as z from 'zod/mini';
import type { BrowserCheck } from '../../core/goal/browser.ts';
import { type Check, type Holdout, STAGES } from '../../core/goal/goal.ts';
import { table } from '../parse/table.ts';
import {
  described,
  duration,
  either,
  isTable,
  listOf,
  oneOf,
  refined,
  text,
  type Value,
  yesOrNo,
} from '../parse/values.ts';
import { browser } from './browser.ts';
import type { CheckInput, HoldoutInput } from './check-input.ts';

const command = (): Value<string> => text('a command');
const byShape = (input: unknown): number => (isTable(input) ? 0 : 1);

const HOLDOUT_KEYS = {
  run: described(command(), 'The command. Exit 0 is needed to pass.'),
  name: described(text('a name'), 'What feedback and results call it.'),
  browser: described(browser, 'Open a page in Chromium, in place of a command.'),
} satisfies Record<keyof HoldoutInput, unknown>;

const longCheck = table({
  ...HOLDOUT_KEYS,
  stage: described(oneOf(...STAGES), 'A stage runs only when those before it pass. Default: test.'),
  report: described(text('a glob'), 'JUnit XML, TAP or SARIF files that the command writes.'),
  judgement: described(yesOrNo(), 'A failure goes to a person, not to the repairer.'),
  covers: described(listOf(text('the id of a criterion, such as AC-1')), 'The criteria that it stands for.'),
  wait: described(duration(), 'A pause before the first try.'),
  retryFor: described(duration(), 'Try again until it passes or this time has gone by.'),
  retryEvery: described(duration(), 'The pause between tries. Default: 10s.'),
} satisfies Record<keyof CheckInput, unknown>);

function basicsOf(
  { run, name, browser: page }: { run?: string; name?: string; browser?: BrowserCheck },
  refuse: (message: string, key?: string) => never,
): Check {
  if (!page) {
    if (run === undefined) return refuse('a check needs the key "run", with its command, or the key "browser"');
    return { run, name: name ?? run, stage: 'test' };
  }
  if (run !== undefined) return refuse('a browser check has no "run". Its app is started by "browser.start"', 'run');
  return { run: page.start ?? '', name: name ?? `browser: ${page.steps ?? page.url}`, stage: 'test', browser: page };
}

export const check = either<Check>(
  [
    refined(longCheck, ({ stage = 'test', wait, retryFor, retryEvery = 10_000, ...rest }, refuse): Check => {
      if (rest.browser && rest.report) return refuse('a browser check writes no report', 'report');
      return {
        ...rest,
        ...basicsOf(rest, refuse),
        stage,
        waitMs: wait,
        retry: retryFor ? { forMs: retryFor, everyMs: Math.min(retryEvery, retryFor) } : undefined,
      };
    }),
    z.pipe(
      command(),
      z.transform((run): Check => ({ run, name: run, stage: 'test' })),
    ),
  ],
  byShape,
);

export const holdout = either<Holdout>([refined(table(HOLDOUT_KEYS), basicsOf), command()], byShape);
