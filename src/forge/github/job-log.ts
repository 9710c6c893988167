// The format of a job's log in GitHub Actions.
import type { JobLogLine } from '../../core/forge/ci/job-log.ts';
import { clip, stripControlCharacters } from '../../core/shared/text.ts';

const LINE_CHARACTERS = 600;
const TIMESTAMP = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/;
const STEP_START = '##[group]Run ';
const GROUP_END = '##[endgroup]';
const ERROR = '##[error]';
const EXIT_CODE_ERROR = `${ERROR}Process completed with exit code`;

/** The steps before the first error succeeded, and what follows the last error is the runner's clean-up. */
export function extractFailedStep(log: string): JobLogLine[] {
  const lines = log
    .split(/\r?\n/)
    .map((line) => stripControlCharacters(clip(line, LINE_CHARACTERS)).replace(TIMESTAMP, ''));
  const firstError = lines.findIndex((line) => line.startsWith(ERROR));
  const lastError = lines.findLastIndex((line) => line.startsWith(ERROR));
  const beforeErrors = firstError === -1 ? lines : lines.slice(0, firstError);
  const stepStart = beforeErrors.findLastIndex((line) => line.startsWith(STEP_START));
  const end = lastError === -1 ? lines.length : lastError + 1;
  return lines
    .slice(Math.max(0, stepStart), end)
    .filter((line) => line.trim() !== '' && !line.startsWith(GROUP_END))
    .map(toLogLine);
}

function toLogLine(text: string): JobLogLine {
  if (!text.startsWith(ERROR)) return { text };
  return { text, markup: ERROR, isRunnerError: !text.startsWith(EXIT_CODE_ERROR) };
}
