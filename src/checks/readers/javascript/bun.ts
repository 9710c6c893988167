import { NO_MESSAGE } from '../../../core/checks/findings.ts';
import { oneLine } from '../../../core/shared/text.ts';
import type { FailureDetails, RunnerResults } from '../../parse/collector.ts';
import type { LogReader, ToolContext } from '../../parse/log-reader.ts';
import { parseThrownError } from '../../parse/stack.ts';

const FILE = /^(?:::group::)?(\S.{0,500}\.[cm]?[jt]sx?):$/;
/** With colours, a sign stands in place of each word. */
const ROW = /^(?:(\(pass\)|✓)|(\(fail\)|✗)|\(skip\)|\(todo\)|»|✎) (.+)$/;
const ROW_END = /(?: \(attempt (\d+)\))?(?: \[[\d.]+m?s\])?$/;
/** After many tests, Bun lists those that did not pass a second time. */
const SECOND_LIST = /^\d+ tests? (?:skipped|todo|failed):$/;
const TOTAL = /^ (\d{1,9}) (pass|fail)$/;
const ERROR = /^(?:error|\w*(?:Error|Exception))\b.*: /;
const MAX_LINES = 200;

/** Reads `bun test`: under each file a row for each test, with a failure's error above its row. */
export function readBun(tool: ToolContext): LogReader {
  let results: RunnerResults | undefined;
  let finished: RunnerResults | undefined;
  let file: string | undefined;
  let output: string[] = [];
  let totals = { pass: 0, fail: 0 };
  /** How many of the two rules around an error outside any test are still to come. */
  let rulesLeft = 0;
  /** Bun has printed its name. Without that, another program may have printed the signs. */
  let announced = false;

  const open = (): RunnerResults => {
    results ??= tool.open('bun');
    return results;
  };
  const readRow = ([, passed, failed, rest = '']: RegExpExecArray): void => {
    const title = rest.slice(0, 1000);
    const ending = ROW_END.exec(title);
    const test = { name: title.slice(0, ending?.index), group: file, file };
    const details = (): FailureDetails => describeFailure(output, tool, file);
    // A failed hook has no name.
    if (failed && /(?:^| > )\(unnamed\)$/.test(test.name)) open().addFinding('load', details());
    else if (failed) open().addFailed(test, details);
    else if (passed && Number(ending?.[1]) > 1) open().addFlaky(test);
    else open().addTest(test, passed ? 'passed' : 'skipped');
    output = [];
  };
  const readInFile = (text: string): void => {
    const row = announced || text.startsWith('(') ? ROW.exec(text) : null;
    const last = results?.findings.at(-1);
    if (row) readRow(row);
    else if (SECOND_LIST.test(text)) file = undefined;
    else if (/^ {2}\^ \w/.test(text) && last?.message === NO_MESSAGE) last.message = oneLine(text.slice(4), 300);
    else if (text === '# Unhandled error between tests') {
      rulesLeft = 2;
      output = [];
    } else if (rulesLeft > 0 && /^-{20,}$/.test(text)) {
      rulesLeft--;
      if (rulesLeft === 0) open().addFinding('load', describeFailure(output, tool, file));
      output = [];
    } else if (output.push(text) > 2 * MAX_LINES) output = output.slice(-MAX_LINES);
  };
  return {
    line(text: string): void {
      const printed = text.endsWith(':') ? FILE.exec(text)?.[1] : undefined;
      const found = printed && tool.find(printed);
      const [, count, word] = TOTAL.exec(text) ?? [];
      announced ||= text.startsWith('bun test v');
      if (found) {
        file = found;
        output = [];
      } else if (word) totals[word === 'pass' ? 'pass' : 'fail'] = Number(count);
      else if (/^Ran \d+ tests? across \d+ files?\./.test(text)) {
        finished = open();
        finished.closeWithTotals(totals.pass, totals.fail);
        results = undefined;
        announced = false;
        file = undefined;
        totals = { pass: 0, fail: 0 };
      } else if (finished && /^Bailed out after \d+ failure/.test(text)) finished.stoppedEarly = true;
      else if (file) readInFile(text);
    },
    end(): void {
      if (!announced) return;
      results?.addFinding('load', { file, message: 'bun ended before its tests were over.' });
      results?.close();
    },
  };
}

/** The test's own output, and the errors of earlier attempts, come before the last error. */
function describeFailure(output: readonly string[], tool: ToolContext, file: string | undefined): FailureDetails {
  const lines = output.slice(
    Math.max(
      0,
      output.findLastIndex((line) => ERROR.test(line)),
    ),
  );
  // Bun prints the heading of a diff under the diff.
  const heading = lines.findIndex((line) => /^- Expected {2}- \d/.test(line));
  if (heading === -1) return parseThrownError(lines, tool, file);
  const ordered = [
    ...lines.slice(0, 1),
    '- Expected',
    '+ Received',
    ...lines.slice(1, heading),
    ...lines.slice(heading + 2),
  ];
  return parseThrownError(ordered, tool, file);
}
