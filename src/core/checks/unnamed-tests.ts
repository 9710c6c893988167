import type { TestCase } from './findings.ts';
import { type CheckResult, checkFindings, countByKey, testKey, testsNotCounted } from './result.ts';

export const UNNAMED = '(a test that the runner does not name)';
const MAX_LISTED = 100_000;

/**
 * Adds entries for the passing tests that a runner counted and did not name. Baseline tests that are no longer listed
 * get those entries first, because otherwise each fixed test would seem to have vanished. The other entries have no
 * name.
 */
export function withPassesListed(start: CheckResult | undefined, result: CheckResult): CheckResult {
  if (result.unnamed === undefined) return result;
  const listed = countByKey(result, 'passed', 'failed', 'skipped');
  const silent = [...testsNotCounted(start, 'failed', listed), ...testsNotCounted(start, 'passed', listed)];
  const ranWhole = checkFindings(result).every(({ kind }) => kind === 'test') || result.exit === 0;
  const uncounted = result.unnamed === 0 && ranWhole;
  const presumed = uncounted ? silent : silent.slice(0, result.unnamed);
  const rest = Math.min(MAX_LISTED, Math.max(0, result.unnamed - presumed.length));
  const passes = [...presumed, ...Array.from({ length: rest }, () => ({ name: UNNAMED }))];
  return { ...result, tests: [...result.tests, ...passes.map((test): TestCase => ({ ...test, status: 'passed' }))] };
}

/**
 * Adds parent tests as passed. A test with subtests is listed only while it fails by itself. If such a test failed in
 * the baseline and now only its subtests are listed, it was fixed and has not vanished.
 */
export function withParentsListed(start: CheckResult | undefined, result: CheckResult): CheckResult {
  const unlisted = testsNotCounted(start, 'failed', countByKey(result, 'passed', 'failed', 'skipped'));
  if (unlisted.length === 0) return result;
  const parents = new Set(
    result.tests.map(testKey).flatMap((key) => [...key.matchAll(/ > /g)].map(({ index }) => key.slice(0, index))),
  );
  const fixed = unlisted.filter((test) => parents.has(testKey(test)));
  return { ...result, tests: [...result.tests, ...fixed.map((test): TestCase => ({ ...test, status: 'passed' }))] };
}
