// Judges edits to protected files by running the old files on the new code. What was red at the start is the job, and is
// frozen. What was green may change with the code, and that is a concern.

import { scoreCheck } from '../checks/check-score.ts';
import { type Finding, testId } from '../checks/findings.ts';
import {
  type CheckResult,
  checkFindings,
  countByKey,
  findingKey,
  resultFor,
  testKey,
  testsNotCounted,
} from '../checks/result.ts';
import type { Check } from '../goal/goal.ts';
import type { ChangeRefusal, ProtectedEdit } from '../journal/checkpoint.ts';
import type { Concern } from '../journal/concern.ts';
import type { EditedTest } from '../journal/reading.ts';
import { factsOf, headOf, scoreContextOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { COVERAGE_COMMAND, measuresCoverage, metricsWorseInRerun } from '../metrics/reruns.ts';
import { describeEdit } from '../protect/describe-edit.ts';
import { denyMatcher } from '../shared/globs.ts';
import { formatList } from '../shared/text.ts';
import { changedCheckConcern, changedTestConcern, editedOldTests, lintFixConcerns } from './concerns/test-concerns.ts';
import { ranWholeAtStart, wasGreenAtStart } from './green-at-start.ts';
import { redChecks, redTests } from './reruns/fixed-tests.ts';
import { declarationOf } from './reruns/new-tests.ts';
import { passedIn } from './reruns/results.ts';

export interface EditJudgement {
  refusal?: ChangeRefusal;
  concerns: Concern[];
}

/** Something that fails with the old files, and not with the edited ones. */
interface Loss {
  name: string;
  frozen: boolean;
  concern: Concern;
  /** The file of the test, if this is about a test and its file is known. */
  testFile?: string;
}

/** A refusal needs a plain difference: this many times the range of the start's samples. */
const NOISE_MARGIN = 3;

const FORMATTER =
  /\b(prettier|biome|black|ruff|isort|gofmt|rustfmt|cargo fmt|dprint|clang-format|oxfmt|Code style issues|would reformat)\b/i;
/** A type error about missing code is the test's real failure, and not a lint finding. */
const MISSING_CODE =
  /undefined:|cannot find|unresolved|no exported member|does not exist|no (attribute|method)|not found|expected \d+ arguments/i;

/** `edited` are the latest checkpoint's results. `old` are those with its protected files as at the start. */
export function judgeTestEdits(state: RunState, edited: CheckResult[], old: CheckResult[]): EditJudgement {
  const edits = headOf(state).protectedEdits;
  const losses = old.flatMap((result) => lostWithoutEdits(state, resultFor(edited, result.check), result));
  const isUsersChoice = edits.some(({ path }) => denyMatcher(state.spec.goal.protect)(path));
  const frozen = losses.filter((loss) => loss.frozen || isUsersChoice);
  const mayHideWeakening = losses.length > 0 && frozen.length === 0 && !editsOnlyGreenTests(state);
  const unproven = mayHideWeakening ? unprovenFixes(state, edited, old, losses) : [];
  const failing = [...frozen.map(({ name }) => name), ...unproven];
  if (failing.length === 0 && !metricsGainByEdits(state, edited, old)) {
    const unmeasured = (losses.length > 0 ? [] : old).flatMap((result) =>
      lintFixConcerns(state, resultFor(edited, result.check), result),
    );
    return { concerns: [...losses.map(({ concern }) => concern), ...unmeasured] };
  }
  const undone = editsToUndo(state, frozen);
  const what = failing.length > 0 ? `${formatList(failing, 3)} would fail` : 'the metrics would be worse';
  const reason = `The change gains only by its edits to protected files: with ${formatList(undone.map(describeEdit))} as at the start, ${what}.`;
  return { concerns: [], refusal: { kind: 'protected', reason, paths: undone.map(({ path }) => path) } };
}

/** Other test files keep their edits, if each test that would fail is in a file that the change edited. */
function editsToUndo(state: RunState, frozen: readonly Loss[]): ProtectedEdit[] {
  const head = headOf(state);
  const edits = head.protectedEdits;
  const files = frozen.map(({ testFile }) => testFile);
  if (files.length === 0 || !files.every((file) => edits.some(({ path }) => path === file))) return edits;
  const { testFiles = [] } = factsOf(state, head).reading ?? {};
  const holdsTests = (path: string): boolean => testFiles.some((each) => each.file === path && each.holdsTests);
  return edits.filter(({ path, kind }) => files.includes(path) || kind !== 'test' || !holdsTests(path));
}

function lostWithoutEdits(state: RunState, edited: CheckResult | undefined, old: CheckResult): Loss[] {
  const scoring = scoreContextOf(state, headOf(state));
  const without = scoreCheck(scoring, old);
  if (!edited || without.findings.length === 0) return [];
  const wasGreen = wasGreenAtStart(state, old.check);
  const tests = testsNotCounted(old, 'failed', countByKey(edited, 'failed'))
    .filter((test) => !without.excused.includes(test))
    .map((test): Loss => {
      const finding = old.findings.find((each) => each.kind === 'test' && findingKey(each) === testKey(test));
      const concern = changedTestConcern(state, test, finding);
      const testFile = test.file ?? finding?.file;
      return { name: `"${testId(test)}"`, frozen: !wasGreen({ ...test, file: testFile }), concern, testFile };
    });
  const others = otherFailuresGained(state, edited, old).map((finding) => ({
    name: `"${without.check.name}"`,
    frozen: !ranWholeAtStart(state, old.check),
    concern: changedCheckConcern(state, without.check, finding),
  }));
  return [
    ...tests,
    ...others.filter(({ frozen, concern }) => frozen || tests.length === 0 || concern.kind === 'changed-test'),
  ];
}

/** The failures outside any test that the old files have, and the edited ones do not. */
function otherFailuresGained(state: RunState, edited: CheckResult, old: CheckResult): Finding[] {
  const head = headOf(state);
  const scoring = scoreContextOf(state, head);
  const without = scoreCheck(scoring, old);
  const withEdits = scoreCheck(scoring, edited);
  const failures = without.findings.filter(
    (finding) => finding.kind !== 'test' && !isLintOfTest(state, without.check, edited, finding),
  );
  if (failures.length <= withEdits.findings.length) return [];
  const onlyCoverage =
    failures.every(
      ({ kind, message }) => kind === 'unread' && COVERAGE_COMMAND.test(`${without.check.run} ${message}`),
    ) && without.missingPasses <= withEdits.missingPasses;
  return onlyCoverage && onlyAddsTests(head.protectedEdits, edited, old) ? [] : failures;
}

/**
 * Whether the edits leave everything that was red as it was written. Then the red tests that pass now are the old ones,
 * even if their file does not load in its old form, for example because a function has a new name.
 */
function editsOnlyGreenTests(state: RunState): boolean {
  const head = headOf(state);
  const { testFiles = [] } = factsOf(state, head).reading ?? {};
  const redFiles = redChecks(state).flatMap((start) =>
    [...redTests(state, start), ...start.findings].map(({ file }) => file),
  );
  const keepsSharedCode = ({ path, kind, keys }: ProtectedEdit): boolean => {
    const file = testFiles.find((each) => each.file === path);
    // Examples in the documentation of a source file.
    if (!file) return kind === 'test' && keys !== undefined && !redFiles.includes(path);
    return kind === 'test' && file.holdsTests && (keys !== undefined || !file.changesSharedCode);
  };
  const atStart = (state.work.baseline ?? []).flatMap(({ check, tests }) => {
    const wasGreen = wasGreenAtStart(state, check);
    return tests.map((test) => ({ test, isGreen: wasGreen(test) }));
  });
  const wasGreen = (edited: EditedTest): boolean => {
    const own = atStart.filter(({ test }) => declarationOf([edited], test));
    return own.length > 0 && own.every(({ isGreen }) => isGreen);
  };
  return head.protectedEdits.every(keepsSharedCode) && editedOldTests(state).every(wasGreen);
}

/** The red tests and checks that the old files did not get to run, so that nothing shows them to be fixed. */
function unprovenFixes(state: RunState, edited: CheckResult[], old: CheckResult[], losses: readonly Loss[]): string[] {
  // A green test that fails in its old form ends `tests && script` before the old script has run.
  const editsMore = headOf(state).protectedEdits.some(
    ({ path, kind, status }) =>
      !(kind === 'test' && (status === 'added' || losses.some(({ concern }) => concern.file === path))),
  );
  return redChecks(state).flatMap((start) => {
    const { name, continuesAfterTests } = state.spec.goal.checks[start.check] as Check;
    const withOldFiles = resultFor(old, start.check);
    const passesNow = passedIn(resultFor(edited, start.check));
    const passedWithOldFiles = passedIn(withOldFiles);
    const tests = redTests(state, start).filter((test) => passesNow(test) && !passedWithOldFiles(test));
    const hasOtherParts =
      continuesAfterTests || checkFindings(start).some(({ kind }) => kind !== 'test' && kind !== 'load');
    const isCutShort = editsMore && hasOtherParts && withOldFiles?.exit !== 0;
    return [...tests.map(testId), ...(isCutShort ? [name] : [])].map((each) => `"${each}"`);
  });
}

function metricsGainByEdits(state: RunState, edited: CheckResult[], old: CheckResult[]): boolean {
  const edits = headOf(state).protectedEdits;
  if (old.length < edited.length) return false;
  const scoring = scoreContextOf(state, headOf(state));
  const worse = metricsWorseInRerun(scoring, { change: edited, rerun: old, margin: NOISE_MARGIN });
  if (worse.length === 0) return false;
  return !(
    measuresCoverage(scoring, worse) &&
    edited.some((result) => onlyAddsTests(edits, result, resultFor(old, result.check)))
  );
}

/** More tests are the honest way to meet a coverage threshold. */
function onlyAddsTests(edits: ProtectedEdit[], edited: CheckResult, old: CheckResult | undefined): boolean {
  const ran = (result: CheckResult | undefined): number =>
    result?.tests.filter(({ status }) => status === 'passed').length ?? 0;
  const testsOnly = edits.every(({ kind, status, nature, keys }) =>
    status === 'added'
      ? kind === 'test' || kind === 'fixture'
      : kind === 'test' && (keys || nature === 'extends' || nature === 'cosmetic'),
  );
  return testsOnly && ran(edited) > ran(old);
}

/**
 * Whether a finding is a linter's or a formatter's complaint about a protected file, which the agent was meant to fix.
 * The output must show that such a tool complained. How harmless the edit looks is never enough.
 */
function isLintOfTest(state: RunState, check: Check, edited: CheckResult, finding: Finding): boolean {
  const edits = headOf(state).protectedEdits;
  const atStart = resultFor(state.work.baseline ?? [], edited.check);
  if (!atStart || MISSING_CODE.test(finding.message)) return false;
  if (finding.kind === 'unread') {
    const isFormatter = check.stage === 'static' || FORMATTER.test(`${check.run} ${finding.message}`);
    const namesEdit = check.stage === 'static' || edits.some(({ path }) => finding.message.includes(path));
    const didNotAssert = !/Traceback|Assertion/.test(finding.message);
    return (
      isFormatter &&
      namesEdit &&
      didNotAssert &&
      edits.every(({ nature, kind }) => nature === 'cosmetic' && kind !== 'judge')
    );
  }
  // These runners compile their tests, so for them a diagnostic is a test's failure.
  if (finding.kind !== 'diagnostic' || edited.runners.some((runner) => /^(go|cargo) test$/.test(runner))) return false;
  const wasFixed = edits.some(
    ({ path, nature }) => path === finding.file && nature !== undefined && nature !== 'weakens',
  );
  return wasFixed && checkFindings(atStart).some(({ kind, file }) => kind === 'diagnostic' && file === finding.file);
}
