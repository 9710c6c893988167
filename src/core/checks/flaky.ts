import { resultsOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import type { CheckPurpose } from '../journal/steps.ts';
import { testId } from './findings.ts';
import { type CheckResult, findingsOf, newlyFailing, passes, tally, testKey } from './result.ts';

/** Whether to run a failed check again before anyone pays for a repair: something fails in it that passed before. */
export function suspectsFlake(before: CheckResult | undefined, now: CheckResult): boolean {
  if (!before || passes(now) || now.exit === null) return false;
  if (newlyFailing(before, now).length > 0) return true;
  return passes(before) && findingsOf(now).every(({ kind }) => kind === 'unread');
}

/**
 * Two runs of a check on one tree, as one result. The second stands only if it is better, and only if all that it
 * turned green had passed `before`: a test that the goal is to mend does not get two chances.
 */
export function mergeRetry(
  name: string,
  before: CheckResult | undefined,
  first: CheckResult,
  second: CheckResult,
): CheckResult {
  const failedAgain = tally(second, 'failed');
  const passedAgain = tally(second, 'passed');
  const recovered = first.tests.filter(
    (test) => test.status === 'failed' && !failedAgain.has(testKey(test)) && passedAgain.has(testKey(test)),
  );
  const trusted = tally(before, 'passed');
  const better = passes(second) || (recovered.length > 0 && findingsOf(second).length < findingsOf(first).length);
  const stands = better && recovered.every((test) => trusted.has(testKey(test)));
  const flaky = recovered.length === 0 && passes(second) ? [name] : recovered.map(testId);
  const kept = stands ? second : first;
  return { ...kept, runs: first.runs + second.runs, flaky: [...new Set([...kept.flaky, ...flaky])] };
}

/** Which failures in one run of the suite get a second try. */
export interface RetryRules {
  /** Earlier results. A failure of something that passed in these is a suspected flake. */
  trusted: readonly CheckResult[];
  /** Nothing has been changed yet, so a check that waits for a change to take effect need not wait. */
  untouched?: boolean;
  /** Any check that fails is run again, and counts as a flake if it then passes. */
  twice?: boolean;
}

export function retryRules(state: RunState, purpose: CheckPurpose): RetryRules {
  const { baseline, checkpoints } = state.work;
  const previous = checkpoints.at(-2);
  // In the proof only what passed at the start gets a second try: a test that was the job must simply pass.
  const trusted = purpose === 'turn' ? previous && resultsOf(state, previous) : baseline;
  return {
    trusted: trusted ?? [],
    untouched: !baseline,
    twice: !baseline && state.spec.assignment?.failures !== undefined,
  };
}
