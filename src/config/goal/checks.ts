// The validators of a check and a holdout. Each is written as a command, or as a table.
import type { BrowserCheck } from '../../core/goal/browser.ts';
import { type Check, type Holdout, STAGES } from '../../core/goal/goal.ts';
import { table } from '../parse/table.ts';
import { command, described, duration, listOf, oneOf, refined, tableOr, text, yesOrNo } from '../parse/values.ts';
import { browser } from './browser.ts';
import type { CheckInput, HoldoutInput } from './check-input.ts';

const HOLDOUT_KEYS = {
  run: described(command(), 'The command. Exit 0 is needed to pass.'),
  name: described(text('a name'), 'The check’s name in feedback and results.'),
  browser: described(browser, 'Open a page in Chromium, in place of a command.'),
} satisfies Record<keyof HoldoutInput, unknown>;

const checkKeys = table({
  ...HOLDOUT_KEYS,
  stage: described(oneOf(...STAGES), 'A stage runs only when those before it pass. Default: test.'),
  report: described(text('a glob'), 'JUnit XML, TAP or SARIF files that the command writes.'),
  judgement: described(yesOrNo(), 'A failure goes to a person, not to the repairer.'),
  covers: described(listOf(text('the id of a criterion, such as AC-1')), 'The criteria that the check covers.'),
  wait: described(duration(), 'A pause before the first try.'),
  retryFor: described(duration(), 'Try again until it passes or this time has gone by.'),
  retryEvery: described(duration(), 'The pause between tries. Default: 10s.'),
} satisfies Record<keyof CheckInput, unknown>);

/** Builds a check from the keys that checks and holdouts share. */
function buildBasicCheck(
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

const checkTable = refined(checkKeys, (keys, refuse): Check => {
  const { stage = 'test', wait, retryFor, retryEvery = 10_000, ...rest } = keys;
  if (rest.browser && rest.report) return refuse('a browser check writes no report', 'report');
  return {
    ...rest,
    ...buildBasicCheck(rest, refuse),
    stage,
    waitMs: wait,
    retry: retryFor ? { forMs: retryFor, everyMs: Math.min(retryEvery, retryFor) } : undefined,
  };
});

const checkCommand = refined(command(), (run): Check => ({ run, name: run, stage: 'test' }));

export const check = tableOr(checkTable, checkCommand);

export const holdout = tableOr<Holdout>(refined(table(HOLDOUT_KEYS), buildBasicCheck), command());
