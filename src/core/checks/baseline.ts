// What the results at the start say about a goal, before anything is spent on it.

import { uncoveredCriteria } from '../goal/criteria.ts';
import type { Check } from '../goal/goal.ts';
import { greenAtStart } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { listOf } from '../shared/text.ts';
import { testId } from './findings.ts';
import { blockedByRed, excusedTests, idleGlobs } from './known-red.ts';
import { metricValue } from './metrics.ts';

/** Reasons to doubt that the checks will show the goal to be met. */
export function baselineWarnings(state: RunState): string[] {
  const { goal } = state.spec;
  const { baseline = [] } = state.work;
  const uncovered = uncoveredCriteria(goal, baseline).map(({ id }) => id);
  const unread = goal.metrics.filter((metric) => metricValue(metric, baseline) === undefined).map(({ name }) => name);
  const idle = idleGlobs(goal.knownRed, baseline).map((glob) => `"${glob}"`);
  const judges = listOf(
    [goal.verifier !== null && 'the verifier', goal.holdouts.length > 0 && 'the holdouts'].filter(
      (judge) => judge !== false,
    ),
  );
  const blocked = baseline
    .filter((result) => excusedTests(goal.knownRed, result, result).length > 0)
    .flatMap((result) => blockedByRed(goal.checks[result.check] as Check, result) ?? []);
  const doubts = [
    ...blocked,
    greenAtStart(state) &&
      `The checks already pass, so they show nothing about the goal. It rests on ${judges || 'you'}.`,
    uncovered.length > 0 && `No test or check covers ${listOf(uncovered, 20)}.`,
    unread.length > 0 && `No check’s output gives a value for ${listOf(unread)} yet.`,
    idle.length > 0 && `No test that fails at the start matches the known-red ${listOf(idle)}.`,
  ];
  return doubts.filter((doubt) => doubt !== false);
}

/** The failing tests of a suite that is only partly red, where the user has not said which are the goal's job. */
export function excusableTests(state: RunState): string[] {
  const { goal } = state.spec;
  const { baseline = [] } = state.work;
  const tests = baseline.flatMap((result) => result.tests);
  const failing = [...new Set(tests.filter(({ status }) => status === 'failed').map(testId))];
  // With no verifier, excusing the only failure would leave nothing to do.
  const choice = failing.length > (goal.verifier === null ? 1 : 0);
  return goal.knownRed.length === 0 && choice && tests.some(({ status }) => status === 'passed') ? failing : [];
}
