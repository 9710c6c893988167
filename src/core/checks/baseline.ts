// What the baseline shows about a goal, before any agent is called.

import { uncoveredCriteria } from '../goal/criteria.ts';
import type { Check } from '../goal/goal.ts';
import { greenAtStart, headOf, scoreContextOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { metricWarnings } from '../metrics/start.ts';
import { formatList } from '../shared/text.ts';
import { testId } from './findings.ts';
import { excusedTests, unusedGlobs, whyNotExcusable } from './known-red.ts';

/** Reasons to doubt that the checks will show the goal to be met. */
export function baselineWarnings(state: RunState): string[] {
  const { goal } = state.spec;
  const { baseline = [] } = state.work;
  const uncovered = uncoveredCriteria(goal, baseline).map(({ id }) => id);
  const unused = unusedGlobs(goal.knownRed, baseline).map((glob) => `"${glob}"`);
  const otherGates: string[] = [];
  if (goal.verifier !== null) otherGates.push('the verifier');
  if (goal.holdouts.length > 0) otherGates.push('the holdouts');
  const blocked = baseline
    .filter((result) => excusedTests(goal.knownRed, result, result).length > 0)
    .flatMap((result) => whyNotExcusable(goal.checks[result.check] as Check, result) ?? []);
  const warnings = [...blocked];
  if (greenAtStart(state)) {
    warnings.push(
      `The checks already pass, so they show nothing about the goal. It rests on ${formatList(otherGates) || 'you'}.`,
    );
  }
  if (uncovered.length > 0) warnings.push(`No test or check covers ${formatList(uncovered, 20)}.`);
  warnings.push(...metricWarnings(scoreContextOf(state, headOf(state))));
  if (unused.length > 0) warnings.push(`No test that fails at the start matches the known-red ${formatList(unused)}.`);
  return warnings;
}

/**
 * The failing tests that the user could mark as known-red. Empty unless some tests pass and the goal has no known-red
 * list yet.
 */
export function excusableTests(state: RunState): string[] {
  const { goal } = state.spec;
  const { baseline = [] } = state.work;
  const tests = baseline.flatMap((result) => result.tests);
  const failing = [...new Set(tests.filter(({ status }) => status === 'failed').map(testId))];
  // With no verifier, excusing the only failure would leave nothing to do.
  const choice = failing.length > (goal.verifier === null ? 1 : 0);
  return goal.knownRed.length === 0 && choice && tests.some(({ status }) => status === 'passed') ? failing : [];
}
