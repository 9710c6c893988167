// What failed at the start and passes now, and whether that is a fix or luck.

import { scoreCheck } from '../../checks/check-score.ts';
import { type TestCase, testId } from '../../checks/findings.ts';
import { excusedTests } from '../../checks/known-red.ts';
import { type CheckResult, checkFindings, countByKey, findingKey, resultFor, testKey } from '../../checks/result.ts';
import type { Checkpoint } from '../../journal/checkpoint.ts';
import { headOf, resultsOf, scoreContextOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import type { ChosenTest } from './narrowing.ts';
import { passedIn } from './results.ts';

/** A test that went from red to green. For a check whose output names no test, the whole check. */
export interface Fixed {
  check: number;
  name: string;
  test?: TestCase;
}

/** The baseline's results of the checks that failed, known-red tests apart. */
export function redChecks(state: RunState): CheckResult[] {
  const scoring = scoreContextOf(state, headOf(state));
  return (state.work.baseline ?? []).filter((result) => {
    const { check, findings } = scoreCheck(scoring, result);
    return !check.judgement && findings.length > 0;
  });
}

/** The tests of a baseline result that were the job, each with its file where a finding gives that. */
export function redTests(state: RunState, start: CheckResult): TestCase[] {
  const excused = excusedTests(state.spec.goal.knownRed, start, start);
  const fileOf = (test: TestCase): string | undefined =>
    test.file ?? start.findings.find((finding) => findingKey(finding) === testKey(test))?.file;
  return start.tests
    .filter((test) => test.status === 'failed' && !excused.includes(test))
    .map((test) => ({ ...test, file: fileOf(test) }));
}

export function findFixed(state: RunState, checkpoint: Checkpoint): Fixed[] {
  const results = resultsOf(state, checkpoint) ?? [];
  return redChecks(state).flatMap((start): Fixed[] => {
    const { check } = start;
    const passing = countByKey(resultFor(results, check), 'passed');
    const tests = redTests(state, start).filter((test) => passing.has(testKey(test)));
    if (tests.length > 0) return tests.map((test) => ({ check, name: testId(test), test }));
    return [{ check, name: state.spec.goal.checks[check]?.name ?? '' }];
  });
}

/** What could have failed by chance. A compiler's error is no flake, a live check depends on more than the code, and a hang takes too long to repeat. */
export function findPossibleFlakes(state: RunState): Fixed[] {
  return findFixed(state, headOf(state)).filter(({ check, test }) => {
    const { stage, browser, retry, waitMs } = state.spec.goal.checks[check] ?? {};
    const start = resultFor(state.work.baseline ?? [], check) as CheckResult;
    if (stage !== 'test' || browser || retry || waitMs || start.exit === null) return false;
    return test !== undefined || checkFindings(start).every(({ kind }) => kind === 'unread');
  });
}

/** Empty if one of them is a whole check, which cannot be narrowed. */
export function chooseFixed(fixed: readonly Fixed[]): ChosenTest[] {
  const tests = fixed.flatMap(({ test }) => test ?? []);
  return tests.length < fixed.length ? [] : tests.map(({ name, file }) => ({ name, file }));
}

/** Those of `fixed` that passed in these results. */
export function passingAmong(fixed: readonly Fixed[], results: readonly CheckResult[]): Fixed[] {
  return results.flatMap((result) => {
    const passed = passedIn(result);
    return fixed.filter(
      ({ check, test }) => check === result.check && (test ? passed(test) : checkFindings(result).length === 0),
    );
  });
}
