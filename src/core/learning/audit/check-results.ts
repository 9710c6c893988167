// Interprets a check's results, both on the unchanged code and with a planted fault.

import { type Finding, testId } from '../../checks/findings.ts';
import { type CheckResult, checkFindings, countByKey, findingKey, passes, testKey } from '../../checks/result.ts';
import { oneLine } from '../../shared/text.ts';
import { languageOf } from '../../source/languages.ts';
import type { CheckReport, FaultCounts, Reaction } from './report.ts';

const ASSERTS = /Assertion|ERR_ASSERTION|\bassert(ion)?\b|\bexpect\(|DID NOT RAISE/;
const CRASHES = /^\W*(\w+\.)*\w*(Error|Exception)\b|^panic: |Segmentation fault|attempt to .* overflow|index out of/m;
const WONT_LOAD =
  /\b(Syntax|Indentation|Import)Error\b|syntax error|error TS\d|error\[E\d|build failed|could not compile|:\d+: error:/;
const TIMES_OUT = /timed out|Exceeded timeout|Timeout of \d|Timeout >/;
const ASSERTING_LINE = /assert|expect|should|throw|reject|fail|equal|\b(t\.\w+|ok|match)\(/i;
const BY_INFORMATION: readonly Reaction[] = ['failed', 'hung', 'crashed', 'missed', 'unsteady', 'unloadable'];
const NAMES_KEPT = 50;

export function isBroken({ exit, missingProgram, broken }: CheckResult): boolean {
  return exit === null || missingProgram !== undefined || broken !== undefined;
}

export function describeProblem(result: CheckResult): string | undefined {
  if (result.missingProgram) return `It needs ${result.missingProgram}, which is not installed.`;
  const message = result.broken ?? checkFindings(result)[0]?.message;
  return message && oneLine(message, 200);
}

/** Whether a check is green, red, flaky or broken. All of `runs` must be on the same code. */
export function assessHealth(
  runs: readonly CheckResult[],
): Pick<CheckReport, 'health' | 'note' | 'ms' | 'tests' | 'failing' | 'flaky'> {
  const failures = runs.flatMap(({ tests }) => tests.filter(({ status }) => status === 'failed'));
  const counts = runs.map((run) => countByKey(run, 'failed'));
  const steady = (key: string): boolean => counts.every((count) => count.has(key));
  const names = (wanted: boolean): string[] => failures.filter((test) => steady(testKey(test)) === wanted).map(testId);
  const flaky = [...new Set([...names(false), ...runs.flatMap((run) => run.flaky)])];
  const worst = runs.find(isBroken) ?? runs.find((run) => !passes(run));
  let health: CheckReport['health'] = 'green';
  if (runs.some(isBroken)) health = 'broken';
  else if (flaky.length > 0 || new Set(runs.map(passes)).size > 1) health = 'flaky';
  else if (worst) health = 'red';
  return {
    health,
    note: worst && describeProblem(worst),
    ms: runs.map(({ ms }) => ms),
    tests: Math.max(0, ...runs.map(({ tests, unnamed = 0 }) => tests.length + unnamed)),
    failing: [...new Set(names(true))].slice(0, NAMES_KEPT),
    flaky: flaky.slice(0, NAMES_KEPT),
  };
}

/** Whether a failure from a planted fault would stand out: the check passes, or some of its tests always pass. */
export function canShowFaults(baseline: readonly CheckResult[]): boolean {
  if (baseline.length === 0 || baseline.some(isBroken)) return false;
  if (baseline.every(({ exit }) => exit === 0)) return true;
  const passed = baseline.map((run) => countByKey(run, 'passed'));
  const always = [...(passed[0]?.keys() ?? [])].some((key) => passed.every((keys) => keys.has(key)));
  return always || baseline.every(({ unnamed = 0 }) => unnamed > 0);
}

/** What is wrong in `now` and was not in any run of the baseline. */
export function newFindings(baseline: readonly CheckResult[], now: CheckResult): Finding[] {
  const keyOf = (finding: Finding): string =>
    finding.kind === 'test' ? findingKey(finding) : `${finding.kind} ${finding.file}`;
  const known = new Set(baseline.flatMap(checkFindings).map(keyOf));
  return checkFindings(now).filter((finding) => !known.has(keyOf(finding)));
}

/** `lineOf` gives the line of code that a finding points at. */
export function reactionToLogic(
  baseline: readonly CheckResult[],
  now: CheckResult,
  timedOut: boolean,
  lineOf: (finding: Finding) => string | undefined,
): Reaction {
  if (now.exit === null) return timedOut ? 'hung' : 'crashed';
  return (
    mostInformative(newFindings(baseline, now).map((finding) => reactionToFinding(finding, lineOf(finding)))) ??
    'missed'
  );
}

function reactionToFinding({ kind, message, expected, file = '' }: Finding, line: string | undefined): Reaction {
  if (kind === 'diagnostic') return 'unloadable';
  if (kind !== 'test' && WONT_LOAD.test(message)) return 'unloadable';
  if (expected !== undefined || ASSERTS.test(message)) return 'failed';
  if (kind === 'load' || WONT_LOAD.test(message)) return 'unloadable';
  if (TIMES_OUT.test(message)) return 'hung';
  if (CRASHES.test(message)) return 'crashed';
  // In JavaScript and Rust, a thrown error may be reported without its class name. The source line then shows whether
  // an assertion threw it.
  const nameless = line !== undefined && /^(js|rust)$/.test(languageOf(file) ?? '');
  return nameless && !ASSERTING_LINE.test(line) ? 'crashed' : 'failed';
}

/**
 * How a static check reacted to a syntax fault. A check that was already red must name `file` more often than before.
 */
export function reactionToSyntax(baseline: readonly CheckResult[], now: CheckResult, file: string): Reaction {
  if (now.exit === null) return 'unsteady';
  if (baseline.every(passes)) return passes(now) ? 'missed' : 'failed';
  const mentions = (result: CheckResult): number =>
    checkFindings(result).filter((finding) => finding.file === file || finding.message.includes(file)).length;
  return mentions(now) > Math.max(...baseline.map(mentions)) ? 'failed' : 'unsteady';
}

export function mostInformative(reactions: readonly Reaction[]): Reaction | undefined {
  return BY_INFORMATION.find((reaction) => reactions.includes(reaction));
}

export function isNoticed(reaction: Reaction): boolean {
  return reaction === 'failed' || reaction === 'crashed' || reaction === 'hung';
}

export function isCounted(reaction: Reaction): boolean {
  return isNoticed(reaction) || reaction === 'missed';
}

/**
 * Sums up the reactions to planted faults. Crashes and hangs count as noticed, but any test that calls the code notices
 * those. So without one `failed`, nothing shows that the tests have assertions.
 */
export function countReactions(reactions: readonly Reaction[]): FaultCounts {
  const planted = reactions.filter(isCounted).length;
  const noticed = reactions.filter(isNoticed).length;
  if (planted === 0) return { verdict: 'unknown', planted, noticed };
  if (!reactions.includes('failed')) return { verdict: noticed === planted ? 'weak' : 'blind', planted, noticed };
  return { verdict: noticed * 2 >= planted ? 'notices' : 'weak', planted, noticed };
}

/** Long enough for a busy machine, and short enough that a fault which hangs does not hold the audit up. */
export function faultTimeoutMs(baseline: readonly CheckResult[], checkTimeoutMs: number): number {
  return Math.min(checkTimeoutMs, 3 * Math.max(...baseline.map(({ ms }) => ms)) + 5000);
}
