import { type Finding, type FindingKind, NO_MESSAGE, type TestCase, testId } from '../../core/checks/findings.ts';
import { clip, plain } from '../../core/shared/text.ts';
import type { Places } from './source-paths.ts';

export const MOST_FINDINGS = 200;
/** After this many tests in a check, only failed tests are listed, up to twice this number in all. */
export const MOST_TESTS = 100_000;
const MOST_ACCOUNTS = 10_000;
const MOST_HELD_FINDINGS = 2000;

/** What is known about one failure, before its texts are shortened. */
export type Fault = Pick<Finding, 'file' | 'line' | 'message' | 'expected' | 'actual'>;
export type TestName = Omit<TestCase, 'status'>;

/**
 * Collects the results from one source (the log, the records or the reports) of a check, and limits their total size.
 */
export class ResultCollector {
  readonly places: Places;
  readonly accounts: RunnerResults[] = [];
  /** Whether a failure had to be dropped completely because of the limits. */
  overflowed = false;
  readonly held = { tests: 0, closings: 0, test: 0, load: 0, diagnostic: 0, unread: 0 };

  constructor(places: Places) {
    this.places = places;
  }

  /** `runner` is left out for a tool that runs no tests. */
  open(folder: string, runner?: string): RunnerResults {
    const account = new RunnerResults(this, folder, runner);
    if (this.accounts.length < MOST_ACCOUNTS) this.accounts.push(account);
    else this.overflowed = true;
    return account;
  }
}

/** The results of one run of one tool. */
export class RunnerResults {
  readonly folder: string;
  runner: string | undefined;
  readonly tests: TestCase[] = [];
  readonly findings: Finding[] = [];
  readonly flaky: string[] = [];
  /** The order in which this run printed its final summary, counted from 1. It is 0 if the run printed no summary. */
  closed = 0;
  /** See `ParsedOutput.unnamed`. */
  unnamed: number | undefined;
  stoppedEarly = false;
  readonly emptyFiles: string[] = [];
  /** The findings are warnings, which matter only when nothing else explains a failed check. */
  warnings = false;
  /** The text looks like a runner's output, but any program could have printed it. */
  doubtful = false;
  readonly #collector: ResultCollector;

  constructor(ledger: ResultCollector, folder: string, runner: string | undefined) {
    this.#collector = ledger;
    this.folder = folder;
    this.runner = runner;
  }

  close(): void {
    this.#collector.held.closings++;
    this.closed = this.#collector.held.closings;
  }

  list(test: TestName, status: 'passed' | 'skipped'): void {
    if (this.#collector.held.tests < MOST_TESTS) this.#addTest(test, status);
  }

  /** Adds a test that the runner retried, and that then passed. */
  flake(test: TestName): void {
    if (this.#collector.held.tests < MOST_TESTS) this.flaky.push(testId(this.#addTest(test, 'passed')));
  }

  /** Adds a failed test. `describe` is called only while there is room for another finding. */
  fail(test: TestName, describe: () => Fault): void {
    if (this.#collector.held.tests >= 2 * MOST_TESTS) {
      this.#collector.overflowed = true;
      return;
    }
    const { name, group, file } = this.#addTest(test, 'failed');
    if (!this.#hasRoom('test')) return;
    const found = describe();
    this.#addFinding({ kind: 'test', test: name, group }, { ...found, file: found.file ?? file });
  }

  note(kind: Exclude<FindingKind, 'test'>, fault: Fault): void {
    if (this.#hasRoom(kind)) this.#addFinding({ kind }, fault);
  }

  /**
   * Closes the run with the runner's own totals. If the runner counted failures that it did not name, a finding is
   * added, so that those failures cannot be excused as known-red.
   */
  tally(passed: number, failed: number): void {
    const named = (status: TestCase['status']): number => this.tests.filter((test) => test.status === status).length;
    if (passed > named('passed')) this.unnamed = passed - named('passed');
    const missing = failed - named('failed');
    if (missing > 0 && this.findings.every((finding) => finding.kind === 'test')) {
      this.note('unread', { message: `${this.runner} counted ${failed} failed, and ${missing} could not be read.` });
    }
    this.close();
  }

  #hasRoom(kind: FindingKind): boolean {
    const mine = this.findings.length < MOST_FINDINGS || this.findings.every((finding) => finding.kind !== kind);
    return mine && (this.warnings || this.#collector.held[kind] < MOST_HELD_FINDINGS);
  }

  #addTest({ name, group, file }: TestName, status: TestCase['status']): TestCase {
    const test: TestCase = { name: this.#shorten(name, 500).replaceAll('\n', ' ') || '(unnamed)', status };
    if (group) test.group = this.#shorten(group, 500);
    if (file) test.file = file;
    this.#collector.held.tests++;
    this.tests.push(test);
    return test;
  }

  #addFinding(head: Pick<Finding, 'kind' | 'test' | 'group'>, fault: Fault): void {
    const finding: Finding = { kind: head.kind, message: this.#shorten(fault.message, 600) || NO_MESSAGE };
    if (head.test) finding.test = head.test;
    if (head.group) finding.group = head.group;
    if (fault.file) finding.file = this.#shorten(fault.file, 1024);
    if (fault.file && fault.line && Number.isSafeInteger(fault.line) && fault.line > 0) finding.line = fault.line;
    const [expected, actual] = fromDifference(fault.expected, fault.actual);
    if (expected !== undefined) finding.expected = this.#shorten(expected, 300);
    if (actual !== undefined) finding.actual = this.#shorten(actual, 300);
    if (!this.warnings) this.#collector.held[head.kind]++;
    this.findings.push(finding);
  }

  /** Returns a copy, because a slice would keep the whole long line in memory. */
  #shorten(text: string, limit: number): string {
    const short = clip(plain(this.#collector.places.shorten(text.slice(0, limit * 4))).trim(), limit);
    return Buffer.from(short).toString();
  }
}

/**
 * Two long values could look the same after shortening, so both are cut to start shortly before their first difference.
 */
function fromDifference(expected?: string, actual?: string): (string | undefined)[] {
  if (expected === undefined || actual === undefined) return [expected, actual];
  if (expected === actual) return [];
  let same = 0;
  while (same < expected.length && expected[same] === actual[same]) same++;
  return same < 200 ? [expected, actual] : [expected, actual].map((value) => `…${value.slice(same - 60)}`);
}
