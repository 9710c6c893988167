/** One test as a runner reported it. Tests that share a name are listed once each. */
export interface TestCase {
  /** The names of the test's suites and the test's own name, joined by " > ". */
  name: string;
  /** The package, file or class, which separates tests of the same name. It does not depend on the test's status. */
  group?: string;
  /** Relative to the repository's root. Set only if the runner names the file. */
  file?: string;
  status: 'passed' | 'failed' | 'skipped';
}

/**
 * - `test`: a test ran and failed; the result also lists it as a failed `TestCase`.
 * - `load`: a test file or package could not load or compile, or crashed outside any test.
 * - `diagnostic`: an error from a compiler or linter.
 * - `unread`: the check failed and no reader understood why; the message is the part of the log that matters.
 */
export type FindingKind = 'test' | 'load' | 'diagnostic' | 'unread';

/** One thing that went wrong in a check. */
export interface Finding {
  kind: FindingKind;
  /** The `name` and `group` of the failed `TestCase`. */
  test?: string;
  group?: string;
  /** Relative to the repository's root. */
  file?: string;
  /** The line of the failing assertion, not of the test's declaration. */
  line?: number;
  message: string;
  expected?: string;
  actual?: string;
  /** For `unread`: the number of problems that the log itself reports, if it reports one. */
  problems?: number;
}

/** What the output and the reports of one run of a check say. */
export interface ParsedOutput {
  /** The test runners and report formats that were recognised, such as "node:test" or "junit". */
  runners: string[];
  tests: TestCase[];
  findings: Finding[];
  /** Tests that the runner itself retried and then passed. */
  flaky: string[];
  /**
   * Set when a runner did not name the tests that passed: their number, or 0 if the runner did not count them either.
   */
  unnamed?: number;
  /** A runner stopped at a failure, and did not run the later tests. */
  stoppedEarly?: boolean;
  /** Test files that succeeded without running a test, if the runner reports that. */
  emptyFiles?: string[];
}

export function testId(test: { name: string; group?: string }): string {
  return test.group ? `${test.group} > ${test.name}` : test.name;
}

/** A test's name without those of its suites. */
export function ownName(name: string): string {
  return name.split(' > ').at(-1) ?? name;
}

/** The message of a failure for which the runner gave none. */
export const NO_MESSAGE = 'It failed.';
