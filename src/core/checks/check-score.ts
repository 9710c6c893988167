import type { Check, Goal } from '../goal/goal.ts';
import type { TreeChange } from '../goal/scope.ts';
import type { MetricContext } from '../metrics/samples.ts';
import type { Finding, TestCase } from './findings.ts';
import { excusedTests, whyStillFailing } from './known-red.ts';
import {
  type CheckResult,
  checkFindings,
  countByKey,
  findingKey,
  resultFor,
  testKey,
  testsNotCounted,
} from './result.ts';
import { findingWeight } from './unparsed-output.ts';

/** What a checkpoint's results are measured against. */
export interface ScoreContext extends MetricContext {
  goal: Goal;
  /** The baseline, and the results of the best checkpoint so far. */
  start: readonly CheckResult[];
  best: readonly CheckResult[];
  changes: readonly TreeChange[];
  /** Whether the change adds or edits any test file. */
  touchesTests: boolean;
}

/** The score of one check, after known-red tests are excused and the agent's own new tests are set apart. */
export interface CheckScore {
  check: Check;
  /** Empty when the check passes. */
  findings: Finding[];
  /** The check fails, but only in tests that the change added and that have not passed yet. */
  unfinished: boolean;
  excused: TestCase[];
  /** Baseline tests that do not pass now. A test that did not run counts twice, so hiding a failure gains nothing. */
  missingPasses: number;
  /** Passing tests that did not run at the start. */
  reached: number;
  /** The total weight of the findings that are neither failed tests nor the agent's unfinished work. */
  otherFailures: number;
}

export function scoreCheck(scoring: ScoreContext, result: CheckResult): CheckScore {
  const check = scoring.goal.checks[result.check] as Check;
  const start = resultFor(scoring.start, result.check);
  const excused = excusedTests(scoring.goal.knownRed, start, result);
  const findings = unexcusedFindings(check, start, result, excused);
  const isOwn = createOwnWorkTest(scoring, result.check);
  const unfinished = findings.length > 0 && findings.every(isOwn);
  const atStart = countByKey(start, 'passed', 'failed');
  const counted = start?.findings.some(({ problems }) => problems !== undefined) ?? false;
  const missing = findings.length === 0 ? 0 : countMissingPasses(atStart, result) - excused.length;
  return {
    check,
    findings,
    unfinished,
    excused,
    missingPasses: missing,
    reached: testsNotCounted(result, 'passed', atStart).length,
    otherFailures: findings
      .filter((finding) => finding.kind !== 'test' && !isOwn(finding))
      .reduce((sum, finding) => sum + findingWeight(finding, counted), 0),
  };
}

function unexcusedFindings(
  check: Check,
  start: CheckResult | undefined,
  result: CheckResult,
  excused: TestCase[],
): Finding[] {
  const findings = checkFindings(result);
  if (excused.length === 0) return findings;
  const open = result.tests.filter((test) => test.status === 'failed' && !excused.includes(test));
  const openKeys = new Set(open.map(testKey));
  const excusedKeys = new Set(excused.map(testKey).filter((key) => !openKeys.has(key)));
  const left = findings.filter((finding) => finding.kind !== 'test' || !excusedKeys.has(findingKey(finding)));
  if (left.length > 0) return left;
  // A result lists every failed test, but only a limited number of findings.
  if (open.length > 0)
    return open.map(({ name, group, file }) => ({ kind: 'test', test: name, group, file, message: 'Failed.' }));
  const objection = whyStillFailing(check, start, result);
  return objection ? [{ kind: 'unread', message: objection }] : [];
}

function countMissingPasses(atStart: Map<string, number>, result: CheckResult): number {
  const passed = countByKey(result, 'passed');
  const ran = countByKey(result, 'passed', 'failed');
  let missing = 0;
  for (const [key, times] of atStart) {
    missing += Math.max(0, times - (passed.get(key) ?? 0)) + Math.max(0, times - (ran.get(key) ?? 0));
  }
  return missing;
}

/**
 * Returns a function that says whether a finding is about a test that the agent added. An old test can look new too,
 * when a fail-fast runner reaches it for the first time.
 */
function createOwnWorkTest(
  { start, best, changes, touchesTests }: ScoreContext,
  check: number,
): (finding: Finding) => boolean {
  const atStart = resultFor(start, check);
  const seen = countByKey(atStart, 'passed', 'failed', 'skipped');
  const passedSince = countByKey(resultFor(best, check), 'passed');
  const startRanWhole = atStart !== undefined && atStart.unnamed === undefined && checkFindings(atStart).length === 0;
  return (finding: Finding): boolean => {
    const change = changes.find(({ path }) => path === finding.file);
    if (finding.kind === 'load') return touchesTests && change?.status === 'added';
    if (finding.kind !== 'test' || seen.has(findingKey(finding)) || passedSince.has(findingKey(finding))) return false;
    return change !== undefined || startRanWhole || (finding.file === undefined && touchesTests);
  };
}
