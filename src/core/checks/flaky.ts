import { resultsOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import type { CheckPurpose } from '../journal/steps.ts';
import { type Finding, type TestCase, testId } from './findings.ts';
import { type CheckResult, checkFindings, countByKey, newlyFailing, passes, testKey } from './result.ts';

/**
 * Whether to run a failed check again before paying for a repair. That is the case if something fails now that passed
 * before.
 */
export function suspectsFlake(before: CheckResult | undefined, now: CheckResult): boolean {
  if (!before || passes(now) || now.exit === null) return false;
  if (newlyFailing(before, now).length > 0) return true;
  return passes(before) && checkFindings(now).every(({ kind }) => kind === 'unread');
}

/**
 * Merges two runs of a check on the same tree. The second run counts only if it is better, and only if every test that
 * recovered had passed in `before`. So a test that the goal must fix does not get two chances.
 */
export function mergeRetry(
  name: string,
  before: CheckResult | undefined,
  first: CheckResult,
  second: CheckResult,
): CheckResult {
  const failedAgain = countByKey(second, 'failed');
  const passedAgain = countByKey(second, 'passed');
  const recovered = first.tests.filter(
    (test) => test.status === 'failed' && !failedAgain.has(testKey(test)) && passedAgain.has(testKey(test)),
  );
  const trusted = countByKey(before, 'passed');
  const better = passes(second) || (recovered.length > 0 && checkFindings(second).length < checkFindings(first).length);
  const secondCounts = better && recovered.every((test) => trusted.has(testKey(test)));
  const flaky = recovered.length === 0 && passes(second) ? [name] : recovered.map(testId);
  const kept = secondCounts ? second : first;
  return { ...kept, runs: first.runs + second.runs, flaky: [...new Set([...kept.flaky, ...flaky])] };
}

/**
 * A test that the goal must fix does not get two chances from its runner either. If it failed in the baseline and now
 * passes only on the runner's own retry, it still fails.
 */
export function withRetriedFixesFailed(start: CheckResult | undefined, result: CheckResult): CheckResult {
  if (result.flaky.length === 0) return result;
  const red = countByKey(start, 'failed');
  const flaky = new Set(result.flaky);
  const unfixed = new Set(
    result.tests.filter((test) => test.status === 'passed' && red.has(testKey(test)) && flaky.delete(testId(test))),
  );
  const message = 'It failed, and passed only when the runner tried it again. It must pass at the first attempt.';
  const findings = [...unfixed].map(
    ({ name, group, file }): Finding => ({ kind: 'test', test: name, group, file, message }),
  );
  return {
    ...result,
    tests: result.tests.map((test): TestCase => (unfixed.has(test) ? { ...test, status: 'failed' } : test)),
    findings: [...result.findings, ...findings],
    flaky: [...flaky],
  };
}

/** Which failures in one run of the suite get a second try. */
export interface RetryRules {
  /** Earlier results. A failure of something that passed in these is a suspected flake. */
  trusted: readonly CheckResult[];
  /** Nothing has been changed yet, so a check that normally waits for a change to take effect need not wait. */
  untouched?: boolean;
  /** Any check that fails is run again, and counts as a flake if it then passes. */
  twice?: boolean;
}

export function retryRules(state: RunState, purpose: CheckPurpose): RetryRules {
  const { baseline, checkpoints } = state.work;
  const previous = checkpoints.at(-2);
  // In the proof, only tests that passed in the baseline get a second try. A test that the goal had to fix must pass at
  // once.
  const trusted = purpose === 'turn' ? previous && resultsOf(state, previous) : baseline;
  return {
    trusted: trusted ?? [],
    untouched: !baseline,
    twice: !baseline && state.spec.assignment?.failures !== undefined,
  };
}
