import type { Check } from '../goal/goal.ts';
import { matchesName } from '../shared/globs.ts';
import { ownName, type TestCase, testId } from './findings.ts';
import { type CheckResult, checkFindings, countByKey, testKey } from './result.ts';

function isNamed(globs: readonly string[], test: TestCase): boolean {
  const names = [
    testId(test),
    test.name,
    ownName(test.name),
    test.file,
    ...[testId(test), test.name].map((id) => id.replaceAll(' > ', '::')),
  ];
  return globs.some((glob) => names.some((name) => name !== undefined && matchesName(glob, name)));
}

/** The failing tests of `result` that `globs` name and that failed at the start too. */
export function excusedTests(
  globs: readonly string[],
  start: CheckResult | undefined,
  result: CheckResult,
): TestCase[] {
  if (globs.length === 0) return [];
  const failedAtStart = countByKey(start, 'failed');
  return result.tests.filter((test) => {
    const left = failedAtStart.get(testKey(test)) ?? 0;
    if (test.status !== 'failed' || left === 0 || !isNamed(globs, test)) return false;
    failedAtStart.set(testKey(test), left - 1);
    return true;
  });
}

/**
 * If a failing test keeps the rest of the check from running, returns a message that says why its tests cannot be
 * excused.
 */
export function whyNotExcusable(
  { name, continuesAfterTests }: Check,
  { stoppedEarly }: CheckResult,
): string | undefined {
  if (!continuesAfterTests && !stoppedEarly) return undefined;
  return `Known-red tests cannot be excused in "${name}", because their failure keeps the rest from running. Make the rest a check of its own, or have the runner go on (as with cargo test --no-fail-fast).`;
}

/** Why a check still fails although every failing test in it is excused. Undefined if nothing else fails. */
export function whyStillFailing(check: Check, start: CheckResult | undefined, result: CheckResult): string | undefined {
  if (checkFindings(result).some(({ kind }) => kind !== 'test')) return undefined;
  const blocked = whyNotExcusable(check, result);
  if (blocked) return blocked;
  // Mocha exits with the number of failures, so a lower exit code than in the baseline is no error.
  if (result.exit !== null && result.exit <= (start?.exit ?? 0)) return undefined;
  return `Only known-red tests fail, but the check ended with ${result.exit ?? 'a signal'} and not ${start?.exit} as at the start.`;
}

/** The known-red globs that excuse no test, which is most likely a mistake. */
export function unusedGlobs(globs: readonly string[], start: readonly CheckResult[]): string[] {
  return globs.filter((glob) => start.every((result) => excusedTests([glob], result, result).length === 0));
}
