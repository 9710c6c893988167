// The settings of an eval or a tuning, in flags or under a loop's `tune`.
import type { ExperimentOptions } from '../../core/loops/loop.ts';
import { table } from '../parse/table.ts';
import { described, listOf, refined, scalar, tableOr, text, upTo, type Validator, yesOrNo } from '../parse/values.ts';

export const tuneSchema: Validator<ExperimentOptions> = table({
  loop: described(
    text('the name of a loop'),
    'The loop to improve. Default: .pawl/config.yaml, using the runs outside loops.',
  ),
  set: described(
    scalar('a name of letters, digits, dots and dashes', (name) =>
      /^[\p{L}\p{N}_.-]{1,64}$/u.test(name) ? name : undefined,
    ),
    'The saved cases to test on. Default: recent runs.',
  ),
  cases: described(upTo(3, 100), 'The most cases to test on. Default: 8.'),
  repeats: described(upTo(1, 20), 'Trials of each case under each configuration. Default: 3.'),
  concurrency: described(upTo(1, 16), 'Trials at once. Default: 2.'),
  agents: described(listOf(text('an agent')), 'More agents that a ladder may have.'),
});

export const tune = (): Validator<ExperimentOptions | undefined> =>
  tableOr<ExperimentOptions | undefined>(
    tuneSchema,
    refined(yesOrNo(), (enabled) => (enabled ? {} : undefined)),
  );
