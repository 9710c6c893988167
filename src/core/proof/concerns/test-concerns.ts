// The concerns about tests that passed at the start, as people and the verifier read them.

import { type Finding, type TestCase, testId } from '../../checks/findings.ts';
import type { CheckResult } from '../../checks/result.ts';
import type { Check } from '../../goal/goal.ts';
import type { Concern } from '../../journal/concern.ts';
import type { EditedTest } from '../../journal/reading.ts';
import { factsOf, headOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { editsToChecks } from '../../protect/describe-edit.ts';
import { formatList, oneLine } from '../../shared/text.ts';
import { declarationOf } from '../reruns/new-tests.ts';
import { countRun } from '../reruns/results.ts';

/** The tests of the base that the latest checkpoint has edited, renamed or removed. */
export function editedOldTests(state: RunState): EditedTest[] {
  return factsOf(state, headOf(state)).reading?.tests.filter(({ status }) => status !== 'added') ?? [];
}

/** For a test that fails on the new code in its old form. */
export function changedTestConcern(state: RunState, test: TestCase, failure: Finding | undefined): Concern {
  const detail = `"${testId(test)}" passed at the start, and in its old form it fails on the new code${describeFailure(failure)}.`;
  const declared = declarationOf(editedOldTests(state), test);
  const edits = headOf(state).protectedEdits;
  const isOfSettings = !declared && edits.every(({ kind }) => kind === 'config' || kind === 'judge');
  return {
    kind: isOfSettings ? 'changed-check' : 'changed-test',
    ...placeOf(state, declared, test.file ?? failure?.file),
    test: testId(test),
    detail,
  };
}

/** For a failure of the old files outside any test. */
export function changedCheckConcern(state: RunState, check: Check, failure: Finding): Concern {
  const edits = headOf(state).protectedEdits;
  const settings = editsToChecks(edits);
  const isInTestFile = edits.some(({ path, kind }) => path === failure.file && kind === 'test');
  if (settings.length > 0 && !isInTestFile) {
    const { path = '' } = edits.find(({ kind }) => kind === 'config' || kind === 'judge') ?? {};
    const detail = `"${check.name}" fails on the new code with ${formatList(settings)} as at the start${describeFailure(failure)}.`;
    return { kind: 'changed-check', ...placeOf(state, undefined, path), detail };
  }
  const place = placeOf(state, undefined, failure.file);
  const titles = editedOldTests(state).flatMap(({ file, title }) => (file === place.file ? `"${title}"` : []));
  const edited = titles.length > 0 ? ` The change edits ${formatList(titles)}.` : '';
  const detail = `In their old form, the tests in ${place.file} fail on the new code${describeFailure(failure)}.${edited}`;
  return { kind: 'changed-test', ...place, detail };
}

/** `how` says what became of the test, as in "is gone". */
export function removedTestConcern(state: RunState, test: TestCase, how: string): Concern {
  const place = placeOf(state, declarationOf(editedOldTests(state), test), test.file);
  return {
    kind: 'removed-test',
    ...place,
    test: testId(test),
    detail: `"${testId(test)}" passed at the start, and ${how}.`,
  };
}

/**
 * A linter that stops a check before its tests hides whether the old tests would pass. So an edit to a test that goes
 * beyond layout has not been measured.
 */
export function lintFixConcerns(state: RunState, edited: CheckResult | undefined, old: CheckResult): Concern[] {
  if (!edited || old.exit === 0 || countRun(old) > 0 || countRun(edited) === 0) return [];
  return editedOldTests(state)
    .filter(({ status }) => status !== 'renamed')
    .map((declared) => ({
      kind: 'changed-test',
      ...placeOf(state, declared, undefined),
      test: declared.title,
      detail: `"${declared.title}" has changed. Its old form could not be run, because an earlier part of the check fails.`,
    }));
}

/** The test files that have a concern, and in which the checks ran every test that was edited. */
export function filesWithRuledEdits(state: RunState, concerns: readonly Concern[]): string[] {
  const { testFiles = [] } = factsOf(state, headOf(state)).reading ?? {};
  const ran = (state.work.baseline ?? []).flatMap(({ tests }) => tests.filter(({ status }) => status !== 'skipped'));
  const unseen = editedOldTests(state).filter((edited) => !ran.some((test) => declarationOf([edited], test)));
  const isRuledOn = (file: string): boolean =>
    concerns.some((concern) => concern.file === file) && unseen.every((edited) => edited.file !== file);
  return testFiles.filter(({ file, holdsTests }) => holdsTests && isRuledOn(file)).map(({ file }) => file);
}

/** The file to look at, with the old and the new expectation. They may be in a table, a helper or a fixture. */
function placeOf(
  state: RunState,
  declared: EditedTest | undefined,
  reported: string | undefined,
): Pick<Concern, 'file' | 'line' | 'before' | 'after'> {
  if (declared) return { file: declared.file, line: declared.line, before: declared.before, after: declared.after };
  const head = headOf(state);
  const { testFiles = [] } = factsOf(state, head).reading ?? {};
  const edited =
    testFiles.find(({ file }) => file === reported) ??
    testFiles.find(({ before, holdsTests }) => before !== '' && !holdsTests) ??
    testFiles.find(({ before }) => before !== '');
  if (edited) return { file: edited.file, before: edited.before, after: edited.after };
  return { file: reported ?? head.protectedEdits[0]?.path ?? head.changes[0]?.path ?? '' };
}

function describeFailure(failure: Finding | undefined): string {
  if (!failure) return '';
  const { expected, actual, message } = failure;
  const compared = expected !== undefined && actual !== undefined;
  return ` (${oneLine(compared ? `expected ${expected}, got ${actual}` : message, 200)})`;
}
