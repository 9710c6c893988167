import { type Finding, type ParsedOutput, type TestCase, testId } from './findings.ts';
import { normalizeOutput } from './normalize.ts';

/** One check, as pawl ran it. */
export interface CheckResult extends ParsedOutput {
  /** The check's index in the goal's checks. */
  check: number;
  /** Null when a signal or the timeout ended the check. */
  exit: number | null;
  ms: number;
  /** From the start of the first try to the end of the last, in epoch milliseconds. */
  time?: { from: number; to: number };
  /** How often the command ran: more than once for a suspected flake, or within a retry window. */
  runs: number;
  metrics: Record<string, number>;
  /** The units that the check printed with its metrics. */
  metricUnits?: Record<string, string>;
  /** For a metric that a benchmark tool printed: on how many lines. */
  metricLines?: Record<string, number>;
  /** The metrics for which the check printed different values, with the first of those values. */
  metricConflicts?: Record<string, string[]>;
  /** A program that the check needs and that is not installed. */
  missingProgram?: string;
  /** Why the check cannot run, whatever the code does. */
  broken?: string;
  /** The screenshots of a browser check. `file` is the full path of a PNG file. */
  screenshots?: { name: string; file: string }[];
}

/** A finding as users and agents see it. */
export interface Failure extends Omit<Finding, 'kind'> {
  check: string;
  kind: Finding['kind'] | 'metric' | 'holdout' | 'vanished';
  /** The acceptance criteria that this failure breaks. */
  criteria?: string[];
}

/**
 * What is wrong with a check. To pass, both the exit code and the report must be green, and a runner must have found
 * tests.
 */
export function checkFindings(result: CheckResult): Finding[] {
  if (result.findings.length > 0) return result.findings;
  if (result.exit !== 0) return [{ kind: 'unread', message: `The check exited with ${result.exit ?? 'a signal'}.` }];
  if (result.tests.some(({ status }) => status === 'failed')) return [{ kind: 'unread', message: 'A test failed.' }];
  const ranNone = result.runners.length > 0 && result.tests.length === 0 && result.unnamed === undefined;
  return ranNone ? [{ kind: 'unread', message: 'The check exited 0, but it ran no tests.' }] : [];
}

/** The result for a change with which the checks cannot run. It fails the first check, so the agent is told why. */
export function unrunnable(message: string): CheckResult {
  return {
    check: 0,
    exit: null,
    ms: 0,
    runs: 0,
    metrics: {},
    runners: [],
    tests: [],
    flaky: [],
    findings: [{ kind: 'unread', message }],
  };
}

export function passes(result: CheckResult): boolean {
  return checkFindings(result).length === 0;
}

export function resultFor(results: readonly CheckResult[], check: number): CheckResult | undefined {
  return results.find((result) => result.check === check);
}

const keys = new WeakMap<TestCase, string>();

/** A test's identity from one run of a check to the next. */
export function testKey(test: TestCase): string {
  let key = keys.get(test);
  if (key === undefined) {
    key = normalizeOutput(testId(test));
    keys.set(test, key);
  }
  return key;
}

export function findingKey(finding: Pick<Finding, 'test' | 'group'>): string {
  return normalizeOutput(testId({ name: finding.test ?? '', group: finding.group }));
}

/** Counts the tests that have one of these statuses, by `testKey`. Tests with the same key add up. */
export function countByKey(result: CheckResult | undefined, ...statuses: TestCase['status'][]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const test of result?.tests ?? []) {
    if (statuses.includes(test.status)) counts.set(testKey(test), (counts.get(testKey(test)) ?? 0) + 1);
  }
  return counts;
}

/** The tests of `result` with this status, without as many tests of each key as `counts` has. */
export function testsNotCounted(
  result: CheckResult | undefined,
  status: TestCase['status'],
  counts: Map<string, number>,
): TestCase[] {
  const left = new Map(counts);
  return (result?.tests ?? []).filter((test) => {
    if (test.status !== status) return false;
    const remaining = left.get(testKey(test)) ?? 0;
    left.set(testKey(test), remaining - 1);
    return remaining <= 0;
  });
}

/** The tests that fail now and passed in `before`. */
export function newlyFailing(before: CheckResult | undefined, now: CheckResult | undefined): TestCase[] {
  const passed = countByKey(before, 'passed');
  return testsNotCounted(now, 'failed', countByKey(before, 'failed')).filter((test) => passed.has(testKey(test)));
}

export function countTests(results: readonly CheckResult[] | undefined, status: TestCase['status']): number {
  return (results ?? []).reduce((sum, { tests }) => sum + tests.filter((test) => test.status === status).length, 0);
}
