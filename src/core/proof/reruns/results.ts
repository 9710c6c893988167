// What a rerun of some tests shows. Its exit code may say little: a coverage threshold fails whenever few tests run.

import { scoreCheck } from '../../checks/check-score.ts';
import type { Finding, TestCase } from '../../checks/findings.ts';
import { type CheckResult, checkFindings, countByKey, resultFor, testKey } from '../../checks/result.ts';
import { headOf, resultsOf, scoreContextOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import type { ChosenTest } from './narrowing.ts';

const TOO_LITTLE_COVERAGE = /threshold|fail.under|coverage.{0,80}(not reached|too low|below|less than)/i;

export function isCoverageFailure({ kind, message }: Finding): boolean {
  return kind === 'unread' && TOO_LITTLE_COVERAGE.test(message);
}

/** The tests that a rerun ran, named or not. */
export function countRun(result: CheckResult): number {
  return countListed(result) + (result.unnamed ?? 0);
}

/** The tests that these checks ran in the latest checkpoint. Its results list the unnamed tests too. */
export function countRunAtHead(state: RunState, checks: readonly number[]): number {
  const results = (resultsOf(state, headOf(state)) ?? []).filter(({ check }) => checks.includes(check));
  return results.reduce((sum, result) => sum + countListed(result), 0);
}

function countListed({ tests }: CheckResult): number {
  return tests.filter(({ status }) => status !== 'skipped').length;
}

/** The result without a failure that only says how few tests ran. */
export function withoutCoverageFailure(result: CheckResult): CheckResult {
  const findings = result.findings.filter((finding) => !isCoverageFailure(finding));
  if (findings.length === result.findings.length || countRun(result) === 0) return result;
  return { ...result, findings, exit: findings.length === 0 ? 0 : result.exit };
}

/** Whether nothing fails but known-red tests. */
export function allPass(state: RunState, results: readonly CheckResult[]): boolean {
  const scoring = scoreContextOf(state, headOf(state));
  return results.every((result) => scoreCheck(scoring, result).findings.length === 0);
}

/** Returns a function that says whether a test passed. A runner may name only its failures. */
export function passedIn(result: CheckResult | undefined): (test: TestCase) => boolean {
  const passed = countByKey(result, 'passed');
  const notPassed = countByKey(result, 'failed', 'skipped');
  const ranAll = result?.unnamed !== undefined && checkFindings(result).every(({ kind }) => kind === 'test');
  return (test) => !notPassed.has(testKey(test)) && (passed.has(testKey(test)) || (ranAll && !result?.stoppedEarly));
}

/** The checks that may run these tests. A linter runs none, and a runner that names its files may not have these. */
export function checksRunning(state: RunState, chosen: readonly ChosenTest[]): number[] {
  const results = resultsOf(state, headOf(state)) ?? [];
  return state.spec.goal.checks.flatMap(({ stage, browser, judgement }, check) => {
    const tests = [
      ...(resultFor(results, check)?.tests ?? []),
      ...(resultFor(state.work.baseline ?? [], check)?.tests ?? []),
    ];
    if (browser || judgement) return [];
    if (tests.length === 0) return stage === 'test' ? check : [];
    const files = new Set(tests.map(({ file }) => file));
    const mayRun = files.has(undefined) || chosen.length === 0 || chosen.some(({ file }) => !file || files.has(file));
    return mayRun ? check : [];
  });
}

/** The same without the checks that have outside effects, which must not run on code that is wrong on purpose. */
export function localChecksRunning(state: RunState, chosen: readonly ChosenTest[]): number[] {
  return checksRunning(state, chosen).filter((check) => state.spec.goal.checks[check]?.stage !== 'live');
}
