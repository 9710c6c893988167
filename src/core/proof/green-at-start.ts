// What was red at the start is the job, and is frozen. These rules say what was not.

import type { TestCase } from '../checks/findings.ts';
import { checkFindings, countByKey, passes, resultFor, testKey } from '../checks/result.ts';
import type { Check } from '../goal/goal.ts';
import { factsOf, headOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { declarationOf } from './reruns/new-tests.ts';

/**
 * Whether a test passed at the start, or did not exist. A failure can make a runner skip a test or leave out a whole
 * suite, so in a red check an old test counts as green only if it is known to have passed.
 */
export function wasGreenAtStart(state: RunState, check: number): (test: TestCase) => boolean {
  const start = resultFor(state.work.baseline ?? [], check);
  const passed = countByKey(start, 'passed');
  const failed = countByKey(start, 'failed');
  const skipped = countByKey(start, 'skipped');
  const { held } = state.spec.goal.checks[check] as Check;
  return (test) => {
    const key = testKey(test);
    if (!start || held || failed.has(key)) return false;
    if (passed.has(key) || passes(start)) return true;
    if (!ranWholeAtStart(state, check) || skipped.has(key)) return false;
    return start.unnamed !== undefined || isNewTest(state, test);
  };
}

/** Whether every part of a check ran at the start, and all but some tests passed. */
export function ranWholeAtStart(state: RunState, check: number): boolean {
  const start = resultFor(state.work.baseline ?? [], check);
  const { held, continuesAfterTests } = state.spec.goal.checks[check] as Check;
  if (!start || held) return false;
  const findings = checkFindings(start);
  if (findings.length === 0) return true;
  return findings.every(({ kind }) => kind === 'test') && !start.stoppedEarly && !continuesAfterTests;
}

function isNewTest(state: RunState, test: TestCase): boolean {
  const head = headOf(state);
  const declared = declarationOf(factsOf(state, head).reading?.tests ?? [], test);
  return (
    declared?.status === 'added' || head.changes.some(({ path, status }) => path === test.file && status === 'added')
  );
}
