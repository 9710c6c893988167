import { type Finding, type FindingKind, NO_MESSAGE, type TestCase, testId } from '../../core/checks/findings.ts';
import { clip, plain } from '../../core/shared/text.ts';
import type { Places } from './source-paths.ts';

export const MOST_FINDINGS = 200;
/** Past this many tests in a check only failed ones are listed, up to as many again. */
export const MOST_TESTS = 100_000;
const MOST_ACCOUNTS = 10_000;
const MOST_HELD_FINDINGS = 2000;

/** What is known of one failure, before it is cut to size. */
export type Fault = Pick<Finding, 'file' | 'line' | 'message' | 'expected' | 'actual'>;
export type TestName = Omit<TestCase, 'status'>;

/** Holds the accounts from one source of a check, and keeps their sum bounded. */
export class ResultCollector {
  readonly places: Places;
  readonly accounts: RunnerResults[] = [];
  /** Whether a failure had to be left out with no trace. */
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

/** What one run of one tool said. */
export class RunnerResults {
  readonly folder: string;
  runner: string | undefined;
  readonly tests: TestCase[] = [];
  readonly findings: Finding[] = [];
  readonly flaky: string[] = [];
  /** Its place among the runs that gave a verdict of their own, from 1; 0 if it gave none. */
  closed = 0;
  /** As in a `Reading`. */
  unnamed: number | undefined;
  stoppedEarly = false;
  readonly emptyFiles: string[] = [];
  /** Its findings are warnings, which matter only when nothing else explains a failed check. */
  warnings = false;
  /** It looks like a runner's output, but any program could have printed it. */
  doubtful = false;
  readonly #ledger: ResultCollector;

  constructor(ledger: ResultCollector, folder: string, runner: string | undefined) {
    this.#ledger = ledger;
    this.folder = folder;
    this.runner = runner;
  }

  close(): void {
    this.closed = ++this.#ledger.held.closings;
  }

  list(test: TestName, status: 'passed' | 'skipped'): void {
    if (this.#ledger.held.tests < MOST_TESTS) this.#add(test, status);
  }

  /** A test that the runner retried, and that then passed. */
  flake(test: TestName): void {
    if (this.#ledger.held.tests < MOST_TESTS) this.flaky.push(testId(this.#add(test, 'passed')));
  }

  /** `fault` is called only while there is room for another finding. */
  fail(test: TestName, fault: () => Fault): void {
    if (this.#ledger.held.tests >= 2 * MOST_TESTS) {
      this.#ledger.overflowed = true;
      return;
    }
    const { name, group, file } = this.#add(test, 'failed');
    if (!this.#hasRoom('test')) return;
    const found = fault();
    this.#find({ kind: 'test', test: name, group }, { ...found, file: found.file ?? file });
  }

  note(kind: Exclude<FindingKind, 'test'>, fault: Fault): void {
    if (this.#hasRoom(kind)) this.#find({ kind }, fault);
  }

  /** Closes with the runner's own totals. Failures that it counted and did not name are noted, so that none is excused. */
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
    return mine && (this.warnings || this.#ledger.held[kind] < MOST_HELD_FINDINGS);
  }

  #add({ name, group, file }: TestName, status: TestCase['status']): TestCase {
    const test: TestCase = { name: this.#text(name, 500).replaceAll('\n', ' ') || '(unnamed)', status };
    if (group) test.group = this.#text(group, 500);
    if (file) test.file = file;
    this.#ledger.held.tests++;
    this.tests.push(test);
    return test;
  }

  #find(head: Pick<Finding, 'kind' | 'test' | 'group'>, fault: Fault): void {
    const finding: Finding = { kind: head.kind, message: this.#text(fault.message, 600) || NO_MESSAGE };
    if (head.test) finding.test = head.test;
    if (head.group) finding.group = head.group;
    if (fault.file) finding.file = this.#text(fault.file, 1024);
    if (fault.file && fault.line && Number.isSafeInteger(fault.line) && fault.line > 0) finding.line = fault.line;
    const [expected, actual] = fromDifference(fault.expected, fault.actual);
    if (expected !== undefined) finding.expected = this.#text(expected, 300);
    if (actual !== undefined) finding.actual = this.#text(actual, 300);
    if (!this.warnings) this.#ledger.held[head.kind]++;
    this.findings.push(finding);
  }

  /** The copy lets go of the long line that the text may be a slice of. */
  #text(text: string, limit: number): string {
    const short = clip(plain(this.#ledger.places.shorten(text.slice(0, limit * 4))).trim(), limit);
    return Buffer.from(short).toString();
  }
}

/** Two long values would look the same once cut, so they start shortly before they differ. */
function fromDifference(expected?: string, actual?: string): (string | undefined)[] {
  if (expected === undefined || actual === undefined) return [expected, actual];
  if (expected === actual) return [];
  let same = 0;
  while (same < expected.length && expected[same] === actual[same]) same++;
  return same < 200 ? [expected, actual] : [expected, actual].map((value) => `…${value.slice(same - 60)}`);
}
