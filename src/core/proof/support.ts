// What was measured that supports a result of `met`.

import type { Checkpoint } from '../journal/checkpoint.ts';
import { factsOf, greenAtStart } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { readingsOf } from '../metrics/checkpoints.ts';
import { describeGain } from '../metrics/describe.ts';
import { count } from '../shared/units.ts';
import { type Fixed, findFixed } from './reruns/fixed-tests.ts';
import { newTestEvidence } from './reruns/new-tests.ts';

/** What went from red to green, without what also passes on the base or failed again. */
export function steadyFixes(state: RunState, checkpoint: Checkpoint): Fixed[] {
  const { passOnBase = [], failAgain = [] } = factsOf(state, checkpoint).repeats ?? {};
  const flaky = new Set([...passOnBase, ...failAgain]);
  return findFixed(state, checkpoint).filter(({ name }) => !flaky.has(name));
}

/** One phrase for each kind of evidence. Empty if only someone's word can support the work. */
export function supportsOf(state: RunState, checkpoint: Checkpoint): string[] {
  const { origin } = state.spec;
  const fixed = steadyFixes(state, checkpoint);
  const tests = fixed.filter(({ test }) => test).length;
  const checks = fixed.length - tests;
  const newTests = newTestEvidence(factsOf(state, checkpoint)).length;
  const atStart = readingsOf(state, state.work.checkpoints[0] as Checkpoint);
  const gains = readingsOf(state, checkpoint).filter((_, at) => !atStart[at]?.reading.holds);
  const holdouts = factsOf(state, origin).failedHoldouts?.length ?? 0;
  return [
    tests > 0 && `${count(tests, 'test')} went from red to green`,
    checks > 0 && `${count(checks, 'check')} went from red to green`,
    holdouts > 0 && `${count(holdouts, 'holdout')} went from red to green`,
    ...gains.map(({ metric, reading }) => describeGain(metric, reading)),
    newTests > 0 && `${count(newTests, 'new test')} ${newTests === 1 ? 'fails' : 'fail'} on the base`,
  ].filter((phrase) => phrase !== false);
}

export function whyNoSupport(state: RunState, checkpoint: Checkpoint): string {
  const { failOnBase = [], baseUntried, crashesOnBase } = factsOf(state, checkpoint);
  const start = greenAtStart(state) ? 'the checks passed before any work' : 'what failed at the start is flaky';
  if (failOnBase.length > 0) return `${start}, and the new tests notice no planted fault`;
  if (crashesOnBase) return `${start}, and the new tests that fail on the base assert nothing`;
  return `${start}, and ${baseUntried ? 'the new tests could not be tried' : 'no new test fails'} on the base`;
}
