// What a failed job's log comes to, with no model: the lines that matter, and a signature that is equal for one cause.
import { createHash } from 'node:crypto';
import { normalizeMessage } from '../checks/normalize.ts';
import { clip, oneLine, plain } from '../shared/text.ts';

export interface JobFailure {
  signature: string;
  headline: string;
  excerpt: string;
  /** The lines that name a failed test. */
  tests: string[];
  /** It names a test or an error, and does not just say that a step failed. */
  specific: boolean;
  /** The log speaks of the runner or the network, and not of the code. */
  infrastructure: boolean;
}

const LINES_KEPT = 60;
const SIGNATURE_LINES = 3;
const TESTS_KEPT = 100;
/** How far below a test's name its error is looked for. */
const ERROR_WITHIN = 15;

/** Jest heads a file's console output and its own warnings as it does a failure, and ESLint its count. */
const FAILED_TEST =
  /^\s*(not ok \d|--- FAIL: |FAILED\s+\S|FAIL\s+\S|[✖✗×●] (?!failing tests|Console$|\w+ Warning:?$|\d+ problems? )|test \S+ \.\.\. FAILED|\d+\) \S)/;
const ERROR =
  /\berror(\[\w+\]| TS\d+)?:|^\s*\d+:\d+\s+error\b|^\w*(Error|Exception)\b|panicked at|^npm (ERR!|error) (?!A complete log)|^fatal:|^E {3}/i;
/** From the most telling kind of line to the least. */
const TELLING = [FAILED_TEST, ERROR, /^##\[error\](?!Process completed with exit code)/];
const TESTS_ERROR = /^\s*(error: |[\w.]*(Error|Exception)\b|expect\(|thrown: |\S+_test\.go:\d+: )/;
const NEXT_ENTRY = /^\s*(ok\s|PASS\s|--- PASS|[✓✔●])/;
const INFRASTRUCTURE =
  /runner has received a shutdown signal|lost communication with the server|No space left on device|\b(ETIMEDOUT|EAI_AGAIN)\b|npm (ERR!|error) (network|code ECONNRESET)|Could not resolve host|Temporary failure in name resolution|TLS handshake timeout|\b(502 Bad Gateway|503 Service Unavailable|504 Gateway Time-?out)|toomanyrequests|API rate limit exceeded|Failed to download action/i;

/** `where` names the job and its step, and stands in for a log that says nothing. */
export function readJobLog(log: string, where: string): JobFailure {
  const all = log
    .split(/\r?\n/)
    .map((line) => plain(clip(line, 600)).replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/, ''));
  // What follows the last error is the runner tidying up, and what precedes its step's beginning went well.
  const end = all.findLastIndex((line) => line.startsWith('##[error]')) + 1 || all.length;
  const first = all.findIndex((line) => line.startsWith('##[error]'));
  const start = Math.max(
    0,
    all.slice(0, first === -1 ? end : first).findLastIndex((line) => line.startsWith('##[group]Run ')),
  );
  const lines = all.slice(start, end).filter((line) => line.trim() !== '' && !line.startsWith('##[endgroup]'));
  const telling =
    TELLING.map((pattern) => lines.filter((line) => pattern.test(line))).find(({ length }) => length > 0) ?? [];
  const bare = (line: string): string =>
    line.replace(/^##\[error\]|(?<=not ok) \d+|^\s*\d+\) |\(\d+,\d+\)|^\s*\d+:\d+/g, '').trim();
  const tests = lines.flatMap((line, at) => (FAILED_TEST.test(line) ? `${bare(line)} ${errorBelow(lines, at)}` : []));
  const told = tests.length > 0 ? tests : telling.map(bare);
  const causes = [...new Set(told.map(normalizeMessage))].sort().slice(0, SIGNATURE_LINES);
  const tail = lines.slice(-LINES_KEPT);
  const earlier = telling.filter((line) => !tail.includes(line)).slice(0, 20);
  return {
    signature: createHash('sha256')
      .update(causes.join('\n') || where)
      .digest('hex')
      .slice(0, 10),
    headline: oneLine(telling[0] ? bare(telling[0]) : where, 160),
    excerpt: [...earlier, ...(lines.length > tail.length ? ['[…]'] : []), ...tail].join('\n'),
    tests: tests.length > 0 ? [...new Set(telling.map(bare))].slice(0, TESTS_KEPT) : [],
    specific: tests.length > 0 || telling.some((line) => ERROR.test(line)),
    infrastructure: tests.length === 0 && tail.some((line) => INFRASTRUCTURE.test(line)),
  };
}

/** One test can fail for different causes, and its error's first line tells them apart. */
function errorBelow(lines: readonly string[], test: number): string {
  const below = lines.slice(test + 1, test + 1 + ERROR_WITHIN);
  const at = below.findIndex((line) => [TESTS_ERROR, FAILED_TEST, NEXT_ENTRY].some((pattern) => pattern.test(line)));
  const line = below[at] ?? '';
  if (!TESTS_ERROR.test(line)) return '';
  // TAP puts a message of several lines below its key.
  return (/: [|>]-?$/.test(line) ? (below[at + 1] ?? '') : line).trim();
}

/** A workflow that GitHub could not start has no job and no log. No change to the code would mend it. */
export function unstarted(workflow: string): JobFailure {
  return {
    ...readJobLog('', `${workflow} did not start`),
    excerpt: 'The workflow failed before any job began. Its file may be invalid, or the account may not run it.',
    infrastructure: true,
  };
}
