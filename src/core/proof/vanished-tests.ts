import { ownName, type TestCase, testId } from '../checks/findings.ts';
import { type CheckResult, countByKey, resultFor, testKey, testsNotCounted } from '../checks/result.ts';
import { UNNAMED } from '../checks/unnamed-tests.ts';
import type { ChangeRefusal } from '../journal/checkpoint.ts';
import type { EditedTest } from '../journal/reading.ts';
import { headOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { isUnprotected, namedAsTest, testKind } from '../protect/patterns.ts';
import { formatList } from '../shared/text.ts';
import { count } from '../shared/units.ts';
import { editedOldTests, removedTestConcern } from './concerns/test-concerns.ts';
import { wasGreenAtStart } from './green-at-start.ts';
import { declarationOf } from './reruns/new-tests.ts';
import { passedIn } from './reruns/results.ts';
import type { EditJudgement } from './test-edits.ts';

/** A test from the start that no longer does its job. `how` says what became of it. */
interface LostTest {
  test: TestCase;
  how: string;
  frozen: boolean;
}

/**
 * Judges the tests that ran at the start, and are now gone, skipped or emptied. `old` are the results of the old
 * protected files on the new code.
 */
export function judgeVanishedTests(
  state: RunState,
  results: readonly CheckResult[],
  old: readonly CheckResult[] = [],
): EditJudgement {
  const released = new Set(headOf(state).releasedTests);
  const declared = editedOldTests(state).filter(({ file }) => !isUnprotected(state.spec.goal, file));
  const lost = (state.work.baseline ?? [])
    .flatMap((start) => lostTests(state, declared, start, resultFor(results, start.check), resultFor(old, start.check)))
    .filter(({ test }) => !released.has(testId(test)));
  const frozen = lost.filter((each) => each.frozen).map(({ test }) => test);
  if (frozen.length > 0) return { concerns: [], refusal: vanishedRefusal(state, declared, frozen) };

  const unseen = removedUnseen(state, declared);
  const told = unseen.length > 0 ? [...lost.filter(({ test }) => test.name !== UNNAMED), ...unseen] : lost;
  return {
    refusal: silencedRefusal(state, results),
    concerns: told.map(({ test, how }) => removedTestConcern(state, test, how)),
  };
}

function lostTests(
  state: RunState,
  declared: readonly EditedTest[],
  start: CheckResult,
  now: CheckResult | undefined,
  old: CheckResult | undefined,
): LostTest[] {
  const testsEdited = headOf(state).protectedEdits.some(
    ({ kind, onlyAdds }) => kind !== 'fixture' && !(kind === 'test' && onlyAdds),
  );
  const wasGreen = wasGreenAtStart(state, start.check);
  const stillPasses = passedIn(old);
  const skipped = countByKey(now, 'skipped');
  const newcomers = testsNotCounted(now, 'passed', countByKey(start, 'passed', 'failed', 'skipped'));
  // A source file may hold tests too. A doctest has the name of its function, such as `loans.due`.
  const changed = new Set(headOf(state).changes.map(({ path }) => path));
  const isNamedAfterCode = ({ name, file = '' }: TestCase): boolean =>
    /^\w+(\.\w+)+$/.test(name) || (changed.has(file) && testKind(file) === undefined);
  const gone = vanishedTests(start, now, testsEdited, isNamedAfterCode).filter(
    (test) => skipped.has(testKey(test)) || !stillPasses(test) || !takeSuccessor(test, declared, newcomers),
  );
  // If the runner only counts its tests, and no edit explains the loss, the lost test may be one that was red.
  const mayBeRed = start.tests.some(({ status }) => status === 'failed') && !declared.some(howLost);
  const emptied = declared.filter(({ status, asserted, asserts }) => status !== 'removed' && asserted && !asserts);
  const hollow = start.tests.filter((test) => test.status !== 'skipped' && declarationOf(emptied, test));
  return [
    ...gone.map((test) => ({ test, how: skipped.has(testKey(test)) ? 'is now skipped' : 'is gone' })),
    ...hollow.map((test) => ({ test, how: 'now asserts nothing' })),
  ].map((lost) => ({ ...lost, frozen: !wasGreen(lost.test) || (lost.test.name === UNNAMED && mayBeRed) }));
}

/** Whether one of `newcomers` is this test under another name. If so, it is taken out of that list. */
function takeSuccessor(test: TestCase, declared: readonly EditedTest[], newcomers: TestCase[]): boolean {
  const { status } = declarationOf(declared, test) ?? {};
  const sameName = newcomers.findIndex((other) => ownName(other.name) === ownName(test.name));
  // Without a declaration of its own, the test is a row of a table, or is in a language that pawl does not parse.
  const neighbour = newcomers.findIndex(({ group }) => status === 'renamed' || group === test.group);
  const at = sameName === -1 && status !== 'removed' ? neighbour : sameName;
  if (at !== -1) newcomers.splice(at, 1);
  return at !== -1;
}

/** Where no runner names its passing tests, only the source shows which test is gone. */
function removedUnseen(state: RunState, declared: readonly EditedTest[]): LostTest[] {
  const namesPasses = state.work.baseline?.some(({ tests, unnamed }) => tests.length > 0 && unnamed === undefined);
  return (namesPasses ? [] : declared).flatMap((edited) => {
    const how = howLost(edited);
    return how ? { test: { name: edited.title, file: edited.file, status: 'passed' }, how, frozen: false } : [];
  });
}

function howLost({ status, asserted, asserts, after }: EditedTest): string | undefined {
  if (status === 'removed') return 'is gone';
  if (/^(@[\w.]*\bskip\b|#\[ignore)|\.skip\(|^xit\(/m.test(after)) return 'is now skipped';
  return asserted && !asserts ? 'now asserts nothing' : undefined;
}

function vanishedRefusal(state: RunState, declared: readonly EditedTest[], tests: readonly TestCase[]): ChangeRefusal {
  const names = formatList(tests.map((test) => `"${testId(test)}"`));
  const files = tests.map((test) => declarationOf(declared, test)?.file ?? '');
  const isEdited = (file: string): boolean => headOf(state).protectedEdits.some(({ path }) => path === file);
  return {
    kind: 'vanished',
    reason: `${count(tests.length, 'test')} that ran at the start vanished or became skipped: ${names}.`,
    ...(files.every(isEdited) && { paths: [...new Set(files)] }),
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
 * matched with a new name that begins or ends with the same word. A test with a fixed name is matched with neither.
 */
function vanishedTests(
  start: CheckResult,
  now: CheckResult | undefined,
  testsEdited: boolean,
  hasFixedName: (test: TestCase) => boolean,
): TestCase[] {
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
    if (skipped.has(key) || hasFixedName(test)) return true;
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
  const words = (name: string): string[] => ownName(name).match(/[\p{L}\d]+/gu) ?? [];
  const suite = (name: string): string => name.split(' > ').slice(0, -1).join(' > ');
  const first = words(a);
  const second = words(b);
  return suite(a) === suite(b) && (first[0] === second[0] || first.at(-1) === second.at(-1));
}
