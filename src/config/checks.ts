// A check as people write it.
import * as z from 'zod/mini';
import { type Check, STAGES } from '../core/goal.ts';
import type { CheckInput } from './check-input.ts';
import { table } from './table.ts';
import { described, duration, either, isTable, listOf, oneOf, text, type Value, yesOrNo } from './values.ts';

const command = (): Value<string> => text('a command');

const longCheck = table({
  run: described(command(), 'The command. Exit 0 is needed to pass.'),
  name: described(text('a name'), 'What feedback and results call it.'),
  stage: described(oneOf(...STAGES), 'A stage runs only when those before it pass. Default: test.'),
  report: described(text('a glob'), 'JUnit XML, TAP or SARIF files that the command writes.'),
  judgement: described(yesOrNo(), 'A failure goes to a person, not to the repairer.'),
  covers: described(listOf(text('the id of a criterion, such as AC-1')), 'The criteria that it stands for.'),
  wait: described(duration(), 'A pause before the first try.'),
  retryFor: described(duration(), 'Try again until it passes or this time has gone by.'),
  retryEvery: described(duration(), 'The pause between tries. Default: 10s.'),
} satisfies Record<keyof CheckInput, unknown>);

export const check = either<Check>(
  [
    z.pipe(
      longCheck.check(z.refine(({ run }) => run !== undefined, 'a check needs the key "run", with its command')),
      z.transform(
        ({ run = '', name = run, stage = 'test', wait, retryFor, retryEvery = 10_000, ...rest }): Check => ({
          ...{ ...rest, run, name, stage, waitMs: wait },
          retry: retryFor ? { forMs: retryFor, everyMs: Math.min(retryEvery, retryFor) } : undefined,
        }),
      ),
    ),
    z.pipe(
      command(),
      z.transform((run): Check => ({ run, name: run, stage: 'test' })),
    ),
  ],
  (input) => (isTable(input) ? 0 : 1),
);
