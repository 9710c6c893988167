import type { Finding, ParsedOutput, TestCase } from '../../core/checks/findings.ts';
import { testId } from '../../core/checks/findings.ts';
import { MOST_FINDINGS, type RunnerResults } from './collector.ts';

export interface Sources {
  command: string;
  failed: boolean;
  /** The results that pawl's preload script recorded inside test runners. */
  recorded: RunnerResults[];
  logged: RunnerResults[];
  reported: RunnerResults[];
  /** The important part of the log. */
  excerpt(): Finding;
}

/** Merges the records, the log and the reports into one result. A test that several of them name is listed once. */
export function merge({ command, failed, recorded, logged, reported, excerpt }: Sources): ParsedOutput {
  const sure = recorded.length > 0 || logged.some((account) => account.closed);
  const verdicts = logged.filter(
    (account) => !(sure && account.doubtful) && (failed || isGreen(account) || isVerdict(account, logged, command)),
  );
  // If the check passed and its log does not show a failed run, then a test started that run on purpose. Ignore the
  // run.
  const heard = recorded.filter(
    (run) => failed || isGreen(run) || !run.closed || verdicts.some((account) => account.runner === run.runner),
  );
  const runsOf = (accounts: RunnerResults[], runner?: string): number =>
    accounts.filter((a) => a.runner === runner).length;
  const unheard = verdicts.filter(({ runner }) => {
    const records = runsOf(heard, runner);
    return records === 0 || (failed && runsOf(verdicts, runner) > records);
  });
  const reading: ParsedOutput = { runners: [], tests: [], findings: [], flaky: [] };
  const repeats = (account: RunnerResults): boolean => runsOf(heard, account.runner) > 0;
  add(reading, [...heard, ...unheard.filter((account) => !repeats(account) && !account.warnings)]);
  add(reading, unheard.filter(repeats));
  add(
    reading,
    reported.filter((account) => !account.warnings),
  );
  if (failed && reading.findings.every(({ kind }) => kind === 'unread')) {
    // No reader found the cause, so show an excerpt of the log. Warnings are added only here: they make some linters
    // fail, and are noise otherwise.
    reading.findings.push(excerpt());
    add(
      reading,
      [...logged, ...reported].filter((account) => account.warnings),
    );
  }
  const counts = unheard.flatMap((account) => (repeats(account) ? [] : (account.unnamed ?? [])));
  if (counts.length > 0 && reported.every(({ tests }) => tests.length === 0)) {
    reading.unnamed = counts.reduce((sum, passes) => sum + passes, 0);
  }
  return { ...reading, findings: bounded(reading.findings) };
}

function isGreen(account: RunnerResults): boolean {
  return account.findings.length === 0 && account.tests.every((test) => test.status !== 'failed');
}

/**
 * Whether a failure in the log of a check that exited 0 is the runner's real result. If another runner's summary comes
 * after it, a test printed the failure. That does not apply to a command that can hide an exit code.
 */
function isVerdict(account: RunnerResults, all: RunnerResults[], command: string): boolean {
  if (!account.closed) return false;
  return (
    /[|;\n]/.test(command) || !all.some((other) => other.folder === account.folder && other.closed > account.closed)
  );
}

/** Adds the runs to `parsed`, without the tests that `parsed` already has. Repeats among the new runs are kept. */
function add(reading: ParsedOutput, accounts: RunnerResults[]): void {
  if (accounts.length === 0) return;
  const take = matcher(reading.tests);
  const known = new Set(reading.findings.map(placeKey));
  for (const account of accounts) {
    if (account.runner && !reading.runners.includes(account.runner)) reading.runners.push(account.runner);
    const fresh = account.tests.filter((test) => !take(test));
    const failing = new Set(fresh.filter((test) => test.status === 'failed').map(testId));
    for (const test of fresh) reading.tests.push(test);
    const isNew = (finding: Finding): boolean =>
      finding.test ? failing.has(testId({ ...finding, name: finding.test })) : !known.has(placeKey(finding));
    reading.findings.push(...account.findings.filter(isNew));
    if (account.stoppedEarly) reading.stoppedEarly = true;
    if (account.emptyFiles.length > 0) reading.emptyFiles = [...(reading.emptyFiles ?? []), ...account.emptyFiles];
    for (const name of account.flaky) reading.flaky.push(name);
  }
}

function placeKey({ kind, file, line, message }: Finding): string {
  return `${kind} ${file ?? message} ${kind === 'load' ? '' : line}`;
}

/**
 * Returns a function that says whether a test is one of `tests`. Each of `tests` matches only once. Separators in names
 * are ignored, because formats join names differently.
 */
function matcher(tests: TestCase[]): (test: TestCase) => boolean {
  const keysOf = ({ name, status }: TestCase): string[] =>
    [name, name.split(' > ').at(-1) ?? ''].map((text) => `${status === 'failed'} ${text.replace(/[\s>/›:]/g, '')}`);
  const free = new Set(tests);
  const byKey = new Map<string, TestCase[]>();
  for (const test of tests) {
    for (const key of keysOf(test)) {
      const sameKey = byKey.get(key) ?? [];
      sameKey.push(test);
      byKey.set(key, sameKey);
    }
  }
  return (test: TestCase): boolean =>
    free.size > 0 &&
    keysOf(test).some((key) => {
      const namesakes = byKey.get(key) ?? [];
      for (let match = namesakes.pop(); match; match = namesakes.pop()) if (free.delete(match)) return true;
      return false;
    });
}

/**
 * Limits the number of findings. Findings that are not failed tests get up to half of the room, because one such
 * finding prevents known-red tests from being excused.
 */
function bounded(findings: Finding[]): Finding[] {
  if (findings.length <= MOST_FINDINGS) return findings;
  const tests = findings.filter((finding) => finding.kind === 'test');
  const others = findings.filter((finding) => finding.kind !== 'test');
  const room = Math.max(MOST_FINDINGS / 2, MOST_FINDINGS - tests.length);
  return [...others.slice(0, room), ...tests].slice(0, MOST_FINDINGS);
}
