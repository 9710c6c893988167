import type { Finding, ParsedOutput, TestCase } from '../../core/checks/findings.ts';
import { testId } from '../../core/checks/findings.ts';
import { MOST_FINDINGS, type RunnerResults } from './collector.ts';

export interface Sources {
  command: string;
  failed: boolean;
  /** From runners that pawl's preload listened to. */
  recorded: RunnerResults[];
  logged: RunnerResults[];
  reported: RunnerResults[];
  /** The part of the log that matters. */
  excerpt(): Finding;
}

/** Makes one reading of all that was said, in which a test that several sources name is listed once. */
export function merge({ command, failed, recorded, logged, reported, excerpt }: Sources): ParsedOutput {
  const sure = recorded.length > 0 || logged.some((account) => account.closed);
  const verdicts = logged.filter(
    (account) => !(sure && account.doubtful) && (failed || isGreen(account) || isVerdict(account, logged, command)),
  );
  // A run that failed out of sight in a check that passed was some test's subject.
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
    // No reader found the cause, so it is in the log. Warnings fail some linters, and are mere noise elsewhere.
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
 * Whether a failure in the log of a check that exited 0 is a runner's own verdict. One that another runner's verdict
 * follows was printed by a test, unless the command is one that can swallow an exit code.
 */
function isVerdict(account: RunnerResults, all: RunnerResults[], command: string): boolean {
  if (!account.closed) return false;
  return (
    /[|;\n]/.test(command) || !all.some((other) => other.folder === account.folder && other.closed > account.closed)
  );
}

/** Adds the accounts, less the tests that the reading already has. Among themselves they keep their repeats. */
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

/** Says whether a test is one of `tests`, each of which matches once. Formats differ in how they join names. */
function matcher(tests: TestCase[]): (test: TestCase) => boolean {
  const keysOf = ({ name, status }: TestCase): string[] =>
    [name, name.split(' > ').at(-1) ?? ''].map((text) => `${status === 'failed'} ${text.replace(/[\s>/›:]/g, '')}`);
  const free = new Set(tests);
  const byKey = new Map<string, TestCase[]>();
  for (const test of tests) {
    for (const key of keysOf(test)) if (!byKey.get(key)?.push(test)) byKey.set(key, [test]);
  }
  return (test: TestCase): boolean =>
    free.size > 0 &&
    keysOf(test).some((key) => {
      const namesakes = byKey.get(key) ?? [];
      for (let match = namesakes.pop(); match; match = namesakes.pop()) if (free.delete(match)) return true;
      return false;
    });
}

/** Findings that are not tests keep up to half the room, since one of them forbids excusing the rest. */
function bounded(findings: Finding[]): Finding[] {
  if (findings.length <= MOST_FINDINGS) return findings;
  const tests = findings.filter((finding) => finding.kind === 'test');
  const others = findings.filter((finding) => finding.kind !== 'test');
  const room = Math.max(MOST_FINDINGS / 2, MOST_FINDINGS - tests.length);
  return [...others.slice(0, room), ...tests].slice(0, MOST_FINDINGS);
}
