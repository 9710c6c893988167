// Summarizes the log of a failed CI job, without a model: the lines that matter, and a signature of the cause.
import { createHash } from 'node:crypto';
import { normalizeMessage } from '../../checks/normalize.ts';
import { oneLine } from '../../shared/text.ts';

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

const LINES_KEPT = 60;
const SIGNATURE_LINES = 3;
const TESTS_KEPT = 100;
/** How many lines below a test's name are searched for its error. */
const ERROR_WITHIN = 15;

/** Jest starts console output and warnings with the same sign as a failure, and so does ESLint's count of problems. */
const FAILED_TEST =
  /^\s*(not ok \d|--- FAIL: |FAILED\s+\S|FAIL\s+\S|[✖✗×●] (?!failing tests|Console$|\w+ Warning:?$|\d+ problems? )|test \S+ \.\.\. FAILED|\d+\) \S)/;
const ERROR =
  /\berror(\[\w+\]| TS\d+)?:|^\s*\d+:\d+\s+error\b|^\w*(Error|Exception)\b|panicked at|^npm (ERR!|error) (?!A complete log)|^fatal:|^E {3}/i;
const TEST_ERROR = /^\s*(error: |[\w.]*(Error|Exception)\b|expect\(|thrown: |\S+_test\.go:\d+: )/;
const NEXT_ENTRY = /^\s*(ok\s|PASS\s|--- PASS|[✓✔●])/;
const INFRASTRUCTURE =
  /runner has received a shutdown signal|lost communication with the server|No space left on device|\b(ETIMEDOUT|EAI_AGAIN)\b|npm (ERR!|error) (network|code ECONNRESET)|Could not resolve host|Temporary failure in name resolution|TLS handshake timeout|\b(502 Bad Gateway|503 Service Unavailable|504 Gateway Time-?out)|toomanyrequests|API rate limit exceeded|Failed to download action/i;

/** Test numbers, line numbers and columns, which differ between failures with the same cause. */
const POSITIONS = /(?<=not ok) \d+|^\s*\d+\) |\(\d+,\d+\)|^\s*\d+:\d+/g;

/** `where` names the job and its step. It is used as the cause when the log shows none. */
export function summarizeJobLog(log: readonly JobLogLine[], where: string): JobFailure {
  const lines = log.map(({ text }) => text);
  const errorLines = findErrorLines(log);
  const errors = errorLines.map(withoutPositions);
  const failedTests = log.flatMap((line, at) =>
    FAILED_TEST.test(line.text) ? `${withoutPositions(line)} ${findErrorBelow(lines, at)}` : [],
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
    specific: hasFailedTests || errorLines.some(({ text }) => ERROR.test(text)),
    infrastructure: !hasFailedTests && tail.some((line) => INFRASTRUCTURE.test(line)),
  };
}

/** The lines of the most informative kind that the log has: failed tests, or else errors, or else the runner's errors. */
function findErrorLines(log: readonly JobLogLine[]): JobLogLine[] {
  const kinds = [
    log.filter(({ text }) => FAILED_TEST.test(text)),
    log.filter(({ text }) => ERROR.test(text)),
    log.filter(({ isRunnerError }) => isRunnerError),
  ];
  return kinds.find((lines) => lines.length > 0) ?? [];
}

function withoutPositions({ text, markup = '' }: JobLogLine): string {
  return text.replace(POSITIONS, '').slice(markup.length).trim();
}

/** One test can fail for different causes. The first line of its error tells them apart. */
function findErrorBelow(lines: readonly string[], test: number): string {
  const below = lines.slice(test + 1, test + 1 + ERROR_WITHIN);
  const at = below.findIndex((line) => [TEST_ERROR, FAILED_TEST, NEXT_ENTRY].some((pattern) => pattern.test(line)));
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
