// What a failed job's log comes to, with no model: the lines that matter, and a signature that is equal for one cause.
import { createHash } from 'node:crypto';
import { steadyMessage } from '../steady.ts';
import { clip, oneLine, plain } from '../text.ts';

export interface JobFailure {
  signature: string;
  headline: string;
  excerpt: string;
  /** The log speaks of the runner or the network, and not of the code. */
  infrastructure: boolean;
}

const LINES_KEPT = 60;
const SIGNATURE_LINES = 3;

/** From the most telling kind of line to the least. */
const TELLING = [
  /^\s*(not ok \d|--- FAIL: |FAILED\s+\S|FAIL\s+\S|[✖✗×●] (?!failing tests)|test \S+ \.\.\. FAILED|\d+\) \S)/,
  /\berror(\[\w+\]| TS\d+)?:|^\s*\d+:\d+\s+error\b|^\w*(Error|Exception)\b|panicked at|^npm (ERR!|error) (?!A complete log)|^fatal:|^E {3}/i,
  /^##\[error\](?!Process completed with exit code)/,
];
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
  const causes = [...new Set(telling.map((line) => steadyMessage(bare(line))))].sort().slice(0, SIGNATURE_LINES);
  const tail = lines.slice(-LINES_KEPT);
  const earlier = telling.filter((line) => !tail.includes(line)).slice(0, 20);
  return {
    signature: createHash('sha256')
      .update(causes.join('\n') || where)
      .digest('hex')
      .slice(0, 10),
    headline: oneLine(telling[0] ? bare(telling[0]) : where, 160),
    excerpt: [...earlier, ...(lines.length > tail.length ? ['[…]'] : []), ...tail].join('\n'),
    infrastructure: !lines.some((line) => TELLING[0]?.test(line)) && tail.some((line) => INFRASTRUCTURE.test(line)),
  };
}
