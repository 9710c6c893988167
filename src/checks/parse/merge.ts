import type { Finding, ParsedOutput, TestCase } from '../../core/checks/findings.ts';
import { ownName, testId } from '../../core/checks/findings.ts';
import { MAX_FINDINGS, type RunnerResults } from './collector.ts';

export interface ResultSources {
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
export function mergeResults({ command, failed, recorded, logged, reported, excerpt }: ResultSources): ParsedOutput {
  // Output that only looks like a runner's is ignored if a real runner was seen.
  const hasDefiniteRun = recorded.length > 0 || logged.some((results) => results.closed);
  const loggedRuns = logged.filter(
    (results) =>
      !(hasDefiniteRun && results.uncertain) && (failed || isGreen(results) || isRealFailure(results, logged, command)),
  );
  // If the check passed and its log does not show a failed run, then a test started that run on purpose.
  const recordedRuns = recorded.filter(
    (run) => failed || isGreen(run) || !run.closed || loggedRuns.some((results) => results.runner === run.runner),
  );
  // A record is better than the log of the same run. The log is used only if it shows runs that have no record.
  const countRuns = (runs: RunnerResults[], runner?: string): number =>
    runs.filter((run) => run.runner === runner).length;
  const unrecorded = loggedRuns.filter(({ runner }) => {
    const records = countRuns(recordedRuns, runner);
    return records === 0 || (failed && countRuns(loggedRuns, runner) > records);
  });
  const parsed: ParsedOutput = { runners: [], tests: [], findings: [], flaky: [] };
  const hasRecord = (results: RunnerResults): boolean => countRuns(recordedRuns, results.runner) > 0;
  addRuns(parsed, [...recordedRuns, ...unrecorded.filter((results) => !hasRecord(results) && !results.onlyWarnings)]);
  addRuns(parsed, unrecorded.filter(hasRecord));
  addRuns(
    parsed,
    reported.filter((results) => !results.onlyWarnings),
  );
  if (failed && parsed.findings.every(({ kind }) => kind === 'unread')) {
    // No reader found the cause, so show an excerpt of the log. Warnings are added only here: they make some linters
    // fail, and are noise otherwise.
    parsed.findings.push(excerpt());
    addRuns(
      parsed,
      [...logged, ...reported].filter((results) => results.onlyWarnings),
    );
  }
  const counts = unrecorded.flatMap((results) => (hasRecord(results) ? [] : (results.unnamed ?? [])));
  if (counts.length > 0 && reported.every(({ tests }) => tests.length === 0)) {
    parsed.unnamed = counts.reduce((sum, passes) => sum + passes, 0);
  }
  return { ...parsed, findings: limitFindings(parsed.findings) };
}

function isGreen(results: RunnerResults): boolean {
  return results.findings.length === 0 && results.tests.every((test) => test.status !== 'failed');
}

/**
 * Whether a failure in the log of a check that exited 0 is the runner's real result. If another runner's summary comes
 * after it, a test printed the failure. That does not apply to a command that can hide an exit code.
 */
function isRealFailure(results: RunnerResults, all: RunnerResults[], command: string): boolean {
  if (!results.closed) return false;
  return (
    /[|;\n]/.test(command) || !all.some((other) => other.folder === results.folder && other.closed > results.closed)
  );
}

/** Adds the runs to `parsed`, without the tests that `parsed` already has. Repeats among the new runs are kept. */
function addRuns(parsed: ParsedOutput, runs: RunnerResults[]): void {
  if (runs.length === 0) return;
  const take = createTestMatcher(parsed.tests);
  const known = new Set(parsed.findings.map(locationKey));
  for (const results of runs) {
    if (results.runner && !parsed.runners.includes(results.runner)) parsed.runners.push(results.runner);
    const fresh = results.tests.filter((test) => !take(test));
    const failing = new Set(fresh.filter((test) => test.status === 'failed').map(testId));
    for (const test of fresh) parsed.tests.push(test);
    const isNew = (finding: Finding): boolean =>
      finding.test ? failing.has(testId({ ...finding, name: finding.test })) : !known.has(locationKey(finding));
    parsed.findings.push(...results.findings.filter(isNew));
    if (results.stoppedEarly) parsed.stoppedEarly = true;
    if (results.emptyFiles.length > 0) parsed.emptyFiles = [...(parsed.emptyFiles ?? []), ...results.emptyFiles];
    for (const name of results.flaky) parsed.flaky.push(name);
  }
}

function locationKey({ kind, file, line, message }: Finding): string {
  return `${kind} ${file ?? message} ${kind === 'load' ? '' : line}`;
}

/**
 * Returns a function that says whether a test is one of `tests`. Each of `tests` matches only once. Separators in names
 * are ignored, because formats join names differently.
 */
function createTestMatcher(tests: TestCase[]): (test: TestCase) => boolean {
  const keysOf = ({ name, status }: TestCase): string[] =>
    [name, ownName(name)].map((text) => `${status === 'failed'} ${text.replace(/[\s>/›:]/g, '')}`);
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
      const candidates = byKey.get(key) ?? [];
      for (let match = candidates.pop(); match; match = candidates.pop()) if (free.delete(match)) return true;
      return false;
    });
}

/**
 * Limits the number of findings. Findings that are not failed tests get up to half of the room, because one such
 * finding prevents known-red tests from being excused.
 */
function limitFindings(findings: Finding[]): Finding[] {
  if (findings.length <= MAX_FINDINGS) return findings;
  const tests = findings.filter((finding) => finding.kind === 'test');
  const others = findings.filter((finding) => finding.kind !== 'test');
  const room = Math.max(MAX_FINDINGS / 2, MAX_FINDINGS - tests.length);
  return [...others.slice(0, room), ...tests].slice(0, MAX_FINDINGS);
}
