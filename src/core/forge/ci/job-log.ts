// Summarizes the log of a failed CI job, without a model: the lines that matter, and a signature of the cause.
import { createHash } from 'node:crypto';
import { normalizeMessage } from '../../checks/normalize.ts';
import { oneLine } from '../../shared/text.ts';
import { findPackagePrefixes } from './package-prefix.ts';

/** One line of the log of a job's failed step, without colours and timestamps. */
export interface JobLogLine {
  text: string;
  /** The beginning of `text`, if that is markup which the CI runner added. */
  markup?: string;
  /** The runner marked the line as an error, and the line says more than that the step failed. */
  isRunnerError?: boolean;
}

export interface JobFailure {
  /** Equal for failures with the same cause. It is part of an item's id, so it must stay stable. */
  signature: string;
  headline: string;
  excerpt: string;
  /** The lines that name a failed test. */
  tests: string[];
  /** The log names a test or an error, and does not just say that a step failed. */
  specific: boolean;
  /** The log points at the runner or the network, and not at the code. */
  infrastructure: boolean;
}

interface SplitLine extends JobLogLine {
  /** Names the package that printed the line. `output` is the rest of the line. */
  prefix: string;
  output: string;
}

const LINES_KEPT = 60;
const SIGNATURE_LINES = 3;
const TESTS_KEPT = 100;
/** How many lines below a test's name are searched for its error. */
const ERROR_WITHIN = 15;
/** The same, counting the lines that other packages print in between. */
const MIXED_LINES = 500;

/** Jest starts console output and warnings with the same sign as a failure, and so does ESLint's count of problems. */
const FAILED_TEST =
  /^\s*(not ok \d|--- FAIL: |FAILED\s+\S|FAIL\s+\S|[✖✗×●] (?!failing tests|Console$|\w+ Warning:?$|\d+ problems? )|test \S+ \.\.\. FAILED|\d+\) \S)/;
/** Maven marks a class's totals in the same way as a test. Gradle's line for a failed task starts with `>`. */
const FAILED_JVM_TEST = /^(?!(\[ERROR\] )?Tests run:).* <<< (FAILURE|ERROR)!$|^[^\s>].* > .+ FAILED$/;
const JVM_COMPILER_ERROR = /^\[ERROR\] \S+:\[\d+(,\d+)?\] |^e: \S+\.kts?:/;
/** Maven and Gradle name the part of the build that failed. */
const FAILED_BUILD_STEP = /^\[ERROR\] Failed to execute goal |^Execution failed for task /;
const ERROR =
  /\berror(\[\w+\]| TS\d+)?:|^\s*\d+:\d+\s+error\b|^\w*(Error|Exception)\b|panicked at|^npm (ERR!|error) (?!A complete log)|^fatal:|^E {3}/i;
const TEST_ERROR = /^\s*(error: |[\w.]*(Error|Exception|ComparisonFailure)\b|expect\(|thrown: |\S+_test\.go:\d+: )/;
const NEXT_ENTRY = /^\s*(ok\s|PASS\s|--- PASS|[✓✔●])/;
const INFRASTRUCTURE =
  /runner has received a shutdown signal|lost communication with the server|No space left on device|\b(ETIMEDOUT|EAI_AGAIN)\b|npm (ERR!|error) (network|code ECONNRESET)|Could not resolve host|Temporary failure in name resolution|TLS handshake timeout|\b(502 Bad Gateway|503 Service Unavailable|504 Gateway Time-?out)|toomanyrequests|API rate limit exceeded|Failed to download action/i;

/** Test numbers, line numbers and columns, which differ between failures with the same cause. */
const POSITIONS = /(?<=not ok) \d+|^\s*\d+\) |\(\d+,\d+\)|^\s*\d+:\d+|:\[\d+(,\d+)?\]/g;
/** What Maven prints around the name of a failed test. */
const MAVEN_TEST = /^(?:\[ERROR\] )?(.+?)(?: --)? {1,2}Time elapsed: .* <<< \w+!$/;

/** `where` names the job and its step. It is used as the cause when the log shows none. */
export function summarizeJobLog(log: readonly JobLogLine[], where: string): JobFailure {
  const lines = log.map(({ text }) => text);
  const split = splitLines(log);
  const errorLines = findErrorLines(split);
  const errors = errorLines.map(withoutPositions);
  const failedTests = split.flatMap((line, at) =>
    isFailedTest(line) ? `${withoutPositions(line)} ${findErrorBelow(split, at)}` : [],
  );
  const hasFailedTests = failedTests.length > 0;
  const messages = (hasFailedTests ? failedTests : errors).map(normalizeMessage);
  const causes = [...new Set(messages)].sort().slice(0, SIGNATURE_LINES);
  const hash = createHash('sha256').update(causes.join('\n') || where);

  const tail = lines.slice(-LINES_KEPT);
  const earlierErrors = errorLines.map(({ text }) => text).filter((text) => !tail.includes(text));
  const ellipsis = lines.length > tail.length ? ['[…]'] : [];
  return {
    signature: hash.digest('hex').slice(0, 10),
    headline: oneLine(errors[0] ?? where, 160),
    excerpt: [...earlierErrors.slice(0, 20), ...ellipsis, ...tail].join('\n'),
    tests: hasFailedTests ? [...new Set(errors)].slice(0, TESTS_KEPT) : [],
    specific: hasFailedTests || errorLines.some(isError),
    infrastructure: !hasFailedTests && tail.some((line) => INFRASTRUCTURE.test(line)),
  };
}

function splitLines(log: readonly JobLogLine[]): SplitLine[] {
  const prefixes = findPackagePrefixes(log.map(({ text }) => text));
  return log.map((line, at) => {
    const prefix = prefixes[at] ?? '';
    return { ...line, prefix, output: line.text.slice(prefix.length) };
  });
}

function isFailedTest({ output }: SplitLine): boolean {
  return FAILED_TEST.test(output) || FAILED_JVM_TEST.test(output);
}

function isError({ output }: SplitLine): boolean {
  return ERROR.test(output) || JVM_COMPILER_ERROR.test(output);
}

/** The lines of the most informative kind that the log has. */
function findErrorLines(log: readonly SplitLine[]): SplitLine[] {
  const kinds = [
    log.filter(isFailedTest),
    log.filter(isError),
    log.filter(({ isRunnerError }) => isRunnerError),
    log.filter(({ output }) => FAILED_BUILD_STEP.test(output)),
  ];
  return kinds.find((lines) => lines.length > 0) ?? [];
}

function withoutPositions({ prefix, output, markup = '' }: SplitLine): string {
  return prefix + output.replace(MAVEN_TEST, '$1').replace(POSITIONS, '').slice(markup.length).trim();
}

/** One test can fail for different causes. The first line of its error tells them apart. */
function findErrorBelow(log: readonly SplitLine[], test: number): string {
  const ofSamePackage = log
    .slice(test + 1, test + 1 + MIXED_LINES)
    .filter(({ prefix }) => prefix === log[test]?.prefix);
  const below = ofSamePackage.slice(0, ERROR_WITHIN).map(({ output }) => output);
  const stops = [TEST_ERROR, FAILED_TEST, FAILED_JVM_TEST, NEXT_ENTRY];
  const at = below.findIndex((line) => stops.some((pattern) => pattern.test(line)));
  const line = below[at] ?? '';
  if (!TEST_ERROR.test(line)) return '';
  // TAP puts a message of several lines below its key.
  const isOnNextLine = /: [|>]-?$/.test(line);
  return (isOnNextLine ? (below[at + 1] ?? '') : line).trim();
}

/** A workflow that could not start has no job and no log. No change to the code would fix it. */
export function startupFailure(workflow: string): JobFailure {
  return {
    ...summarizeJobLog([], `${workflow} did not start`),
    excerpt: 'The workflow failed before any job began. Its file may be invalid, or the account may not run it.',
    infrastructure: true,
  };
}
