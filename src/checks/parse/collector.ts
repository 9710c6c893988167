import { type Finding, type FindingKind, NO_MESSAGE, type TestCase, testId } from '../../core/checks/findings.ts';
import { clip, stripControlCharacters } from '../../core/shared/text.ts';
import type { SourcePaths } from './source-paths.ts';

export const MAX_FINDINGS = 200;
/** After this many tests in a check, only failed tests are listed, up to twice this number in all. */
export const MAX_TESTS = 100_000;
const MAX_RUNS = 10_000;
const MAX_TOTAL_FINDINGS = 2000;

/** What is known about one failure, before its texts are shortened. */
export type FailureDetails = Pick<Finding, 'file' | 'line' | 'message' | 'expected' | 'actual'>;
export type TestName = Omit<TestCase, 'status'>;

/**
 * Collects the results from one source (the log, the records or the reports) of a check, and limits their total size.
 */
export class ResultCollector {
  readonly paths: SourcePaths;
  readonly runs: RunnerResults[] = [];
  /** Whether a failure had to be dropped completely because of the limits. */
  overflowed = false;
  readonly counts = { tests: 0, closings: 0, test: 0, load: 0, diagnostic: 0, unread: 0 };

  constructor(paths: SourcePaths) {
    this.paths = paths;
  }

  /** `runner` is left out for a tool that runs no tests. */
  open(folder: string, runner?: string): RunnerResults {
    const results = new RunnerResults(this, folder, runner);
    if (this.runs.length < MAX_RUNS) this.runs.push(results);
    else this.overflowed = true;
    return results;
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
  onlyWarnings = false;
  /** The text looks like a runner's output, but any program could have printed it. */
  uncertain = false;
  readonly #collector: ResultCollector;

  constructor(collector: ResultCollector, folder: string, runner: string | undefined) {
    this.#collector = collector;
    this.folder = folder;
    this.runner = runner;
  }

  close(): void {
    this.#collector.counts.closings++;
    this.closed = this.#collector.counts.closings;
  }

  addTest(test: TestName, status: 'passed' | 'skipped'): void {
    if (this.#collector.counts.tests < MAX_TESTS) this.#pushTest(test, status);
  }

  /** Adds a test that the runner retried, and that then passed. */
  addFlaky(test: TestName): void {
    if (this.#collector.counts.tests < MAX_TESTS) this.flaky.push(testId(this.#pushTest(test, 'passed')));
  }

  /** Adds a failed test. `describe` is called only while there is room for another finding. */
  addFailed(test: TestName, describe: () => FailureDetails): void {
    if (this.#collector.counts.tests >= 2 * MAX_TESTS) {
      this.#collector.overflowed = true;
      return;
    }
    const { name, group, file } = this.#pushTest(test, 'failed');
    if (!this.#hasRoom('test')) return;
    const found = describe();
    this.#pushFinding({ kind: 'test', test: name, group }, { ...found, file: found.file ?? file });
  }

  addFinding(kind: Exclude<FindingKind, 'test'>, details: FailureDetails): void {
    if (this.#hasRoom(kind)) this.#pushFinding({ kind }, details);
  }

  /**
   * Closes the run with the runner's own totals. If the runner counted failures that it did not name, a finding is
   * added, so that those failures cannot be excused as known-red.
   */
  closeWithTotals(passed: number, failed: number): void {
    const named = (status: TestCase['status']): number => this.tests.filter((test) => test.status === status).length;
    if (passed > named('passed')) this.unnamed = passed - named('passed');
    const missing = failed - named('failed');
    if (missing > 0 && this.findings.every((finding) => finding.kind === 'test')) {
      this.addFinding('unread', {
        message: `${this.runner} counted ${failed} failed, and ${missing} could not be read.`,
      });
    }
    this.close();
  }

  #hasRoom(kind: FindingKind): boolean {
    const mine = this.findings.length < MAX_FINDINGS || this.findings.every((finding) => finding.kind !== kind);
    return mine && (this.onlyWarnings || this.#collector.counts[kind] < MAX_TOTAL_FINDINGS);
  }

  #pushTest({ name, group, file }: TestName, status: TestCase['status']): TestCase {
    const test: TestCase = { name: this.#shorten(name, 500).replaceAll('\n', ' ') || '(unnamed)', status };
    if (group) test.group = this.#shorten(group, 500);
    if (file) test.file = file;
    this.#collector.counts.tests++;
    this.tests.push(test);
    return test;
  }

  #pushFinding(head: Pick<Finding, 'kind' | 'test' | 'group'>, details: FailureDetails): void {
    const finding: Finding = { kind: head.kind, message: this.#shorten(details.message, 600) || NO_MESSAGE };
    if (head.test) finding.test = head.test;
    if (head.group) finding.group = head.group;
    if (details.file) finding.file = this.#shorten(details.file, 1024);
    if (details.file && details.line && Number.isSafeInteger(details.line) && details.line > 0)
      finding.line = details.line;
    const [expected, actual] = trimCommonPrefix(details.expected, details.actual);
    if (expected !== undefined) finding.expected = this.#shorten(expected, 300);
    if (actual !== undefined) finding.actual = this.#shorten(actual, 300);
    if (!this.onlyWarnings) this.#collector.counts[head.kind]++;
    this.findings.push(finding);
  }

  /** Returns a copy, because a slice would keep the whole long line in memory. */
  #shorten(text: string, limit: number): string {
    const short = clip(stripControlCharacters(this.#collector.paths.shorten(text.slice(0, limit * 4))).trim(), limit);
    return Buffer.from(short).toString();
  }
}

/**
 * Two long values could look the same after shortening, so both are cut to start shortly before their first difference.
 */
function trimCommonPrefix(expected?: string, actual?: string): (string | undefined)[] {
  if (expected === undefined || actual === undefined) return [expected, actual];
  if (expected === actual) return [];
  let same = 0;
  while (same < expected.length && expected[same] === actual[same]) same++;
  return same < 200 ? [expected, actual] : [expected, actual].map((value) => `…${value.slice(same - 60)}`);
}
