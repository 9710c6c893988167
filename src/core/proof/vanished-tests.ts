import { type TestCase, testId } from '../checks/findings.ts';
import { type CheckResult, countByKey, resultFor, testKey, testsNotCounted } from '../checks/result.ts';
import type { ChangeRefusal } from '../journal/checkpoint.ts';
import { headOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { isUnprotected, namedAsTest } from '../protect/patterns.ts';
import { formatList } from '../shared/text.ts';
import { count } from '../shared/units.ts';

/** Refuses the latest checkpoint if tests that ran at the start are gone or skipped. */
export function vanishedRefusal(state: RunState, results: readonly CheckResult[]): ChangeRefusal | undefined {
  const head = headOf(state);
  const released = new Set(head.releasedTests);
  const testsEdited = head.protectedEdits.some(
    ({ kind, onlyAdds }) => kind !== 'fixture' && !(kind === 'test' && onlyAdds),
  );
  const gone = (state.work.baseline ?? [])
    .flatMap((start) => vanishedTests(start, resultFor(results, start.check), testsEdited))
    .map(testId)
    .filter((id) => !released.has(id));
  if (gone.length === 0) return silencedRefusal(state, results);
  const names = formatList(gone.map((id) => `"${id}"`));
  return {
    kind: 'vanished',
    reason: `${count(gone.length, 'test')} that ran at the start vanished or became skipped: ${names}.`,
  };
}

/** A test file that could not load at the start had no tests to lose. Making it load and run no test is not a fix. */
function silencedRefusal(state: RunState, results: readonly CheckResult[]): ChangeRefusal | undefined {
  const { baseline = [] } = state.work;
  const files = baseline.flatMap(({ check, findings }) => {
    const { tests = [], emptyFiles = [], unnamed } = resultFor(results, check) ?? {};
    const byFile = unnamed === undefined && tests.every(({ file }) => file !== undefined);
    return findings
      .flatMap(({ kind, file }) => (kind === 'load' && file ? file : []))
      .filter((file) => namedAsTest(file) && !isUnprotected(state.spec.goal, file))
      .filter((file) => emptyFiles.includes(file) || (byFile && tests.every((test) => test.file !== file)));
  });
  if (files.length === 0) return undefined;
  return {
    kind: 'vanished',
    reason: `${formatList([...new Set(files)])} could not load at the start, and now runs no test.`,
  };
}

/**
 * The tests that ran in `start` and not in `now`. A test's name may hold a value that changes from run to run. So a
 * missing name is matched with a new name that differs only in its numbers. If no test file was edited, it is also
 * matched with a new name that begins or ends with the same word.
 */
function vanishedTests(start: CheckResult, now: CheckResult | undefined, testsEdited: boolean): TestCase[] {
  const ran = (result: CheckResult | undefined): CheckResult | undefined =>
    result && {
      ...result,
      tests: result.tests.map((test) => (test.status === 'failed' ? { ...test, status: 'passed' } : test)),
    };
  const missing = testsNotCounted(ran(start), 'passed', countByKey(now, 'passed', 'failed'));
  const skipped = new Set(testsNotCounted(now, 'skipped', countByKey(start, 'skipped')).map(testKey));
  const newcomers = testsNotCounted(ran(now), 'passed', countByKey(start, 'passed', 'failed', 'skipped')).map(testKey);
  return missing.filter((test) => {
    const key = testKey(test);
    if (skipped.has(key)) return true;
    const twin = newcomers.findIndex(
      (other) => shapeOf(other) === shapeOf(key) || (!testsEdited && isSimilar(other, key)),
    );
    if (twin !== -1) newcomers.splice(twin, 1);
    return twin === -1;
  });
}

function shapeOf(name: string): string {
  return name.replace(/[\w.+-]+/g, (word) => (/\d/.test(word) ? '#' : word));
}

/** Whether two names in one suite begin or end with the same word, as names built around a changing value do. */
function isSimilar(a: string, b: string): boolean {
  const words = (name: string): string[] =>
    name
      .split(' > ')
      .at(-1)
      ?.split(/[^\p{L}\d]+/u)
      .filter(Boolean) ?? [];
  const suite = (name: string): string => name.split(' > ').slice(0, -1).join(' > ');
  const first = words(a);
  const second = words(b);
  return suite(a) === suite(b) && (first[0] === second[0] || first.at(-1) === second.at(-1));
}
