import { FailureLines } from '../../parse/block.ts';
import { type FailureDetails, MAX_FINDINGS, MAX_TESTS, type RunnerResults } from '../../parse/collector.ts';
import type { LogReader, ToolContext } from '../../parse/log-reader.ts';
import { parseCrash, parseFrame, parseThrownError } from '../../parse/stack.ts';
import { parseFields } from '../../parse/tap/fields.ts';
import { recordErrorsOutsideTests, testFileNamed } from './node-test.ts';

const ROW = /^( *)([▶✔✖﹣⚠]) (.*)$/;
const DURATION = / \(\d+(?:\.\d+)?ms\)(?= #|$)/;

interface Row {
  names: string[];
  status: 'passed' | 'failed' | 'skipped';
  parent: boolean;
  /** What was printed since the previous row. */
  output: string[];
}

interface Run {
  rows: Row[];
  remarks: string[];
  /** The entries under "failing tests", by the test's own name, in the order of the rows. */
  details: Map<string, { at: string; block: FailureLines }[]>;
  failed: number;
  results?: RunnerResults;
}

/** node:test's spec reporter: a tree of results, totals, then each failure again with its error. */
export function readNodeSpec(tool: ToolContext): LogReader {
  const fresh = (): Run => ({ rows: [], remarks: [], details: new Map(), failed: 0 });
  let run = fresh();
  let parents: string[] = [];
  let output: string[] = [];
  let at: string | undefined;
  let block: FailureLines | undefined;
  let detailed = 0;

  const end = (): void => {
    if (run.results) recordRun(run, run.results, tool);
    run = fresh();
    parents = [];
    at = undefined;
    block = undefined;
    detailed = 0;
  };
  /** Reads a line that comes after the totals. Returns false if the line is not part of the list of failures. */
  const detail = (text: string): boolean => {
    if (text.startsWith('test at ')) at = text.slice('test at '.length);
    else if (at !== undefined && ROW.test(text)) {
      block = text.startsWith('✖') && detailed++ < 2 * MAX_FINDINGS ? new FailureLines() : undefined;
      const name = parseTitle(text.slice(2), false);
      if (block) run.details.set(name, [...(run.details.get(name) ?? []), { at, block }]);
      at = undefined;
    } else if (!text || text.startsWith(' ')) block?.add(text);
    else return text === '✖ failing tests:';
    return true;
  };
  const row = ([, indent = '', mark, rest = '']: RegExpExecArray): void => {
    const depth = Math.min(50, indent.length >> 1);
    const status = parseStatus(mark, rest);
    const name = parseTitle(rest, status === 'skipped');
    const parent = parents[depth] === name;
    parents = parents.slice(0, depth);
    if (mark === '▶' && !DURATION.test(rest)) parents[depth] = name;
    else {
      const keepsOutput = status === 'failed' && run.failed++ < MAX_FINDINGS;
      const room = run.rows.length < (status === 'failed' ? 2 : 1) * MAX_TESTS;
      if (room)
        run.rows.push({ names: [...parents.filter(Boolean), name], status, parent, output: keepsOutput ? output : [] });
    }
    output = [];
  };
  return {
    line(text: string): void {
      if (run.results && detail(text)) return;
      if (run.results) end();
      const match = ROW.exec(text);
      if (match) row(match);
      else if (/^ℹ duration_ms \d/.test(text)) {
        run.results = tool.open('node:test');
        run.results.close();
      } else if (text.startsWith('ℹ Error: ') && run.remarks.length < MAX_FINDINGS) run.remarks.push(text.slice(2));
      else {
        output.push(text);
        if (output.length > 80) output = output.slice(-60);
      }
    },
    end,
  };
}

function parseStatus(mark: string | undefined, rest: string): Row['status'] {
  if (mark === '﹣' || mark === '⚠' || /ms\) # /.test(rest)) return 'skipped';
  return mark === '✖' ? 'failed' : 'passed';
}

function parseTitle(row: string, skipped: boolean): string {
  const duration = row.search(DURATION);
  if (duration !== -1) return row.slice(0, Math.min(duration, 500));
  return (skipped ? row.replace(/ # (?:SKIP|TODO)$/, '') : row).slice(0, 500);
}

function recordRun(run: Run, results: RunnerResults, tool: ToolContext): void {
  recordErrorsOutsideTests(run.remarks, results, tool);
  for (const row of run.rows) {
    const name = row.names.join(' > ');
    const file = row.parent ? undefined : testFileNamed(name, tool);
    if (row.status === 'failed') recordFailure(row, run, results, tool);
    else if (file) results.emptyFiles.push(file);
    else if (!row.parent) results.addTest({ name, group: tool.package }, row.status);
  }
}

function recordFailure({ names, parent, output }: Row, run: Run, results: RunnerResults, tool: ToolContext): void {
  const test = { name: names.join(' > '), group: tool.package };
  const detail = run.details.get(names.at(-1) ?? '')?.shift();
  const lines = detail?.block.lines ?? [];
  const declared = parseFrame(detail?.at ?? '', tool);
  const file = lines[0]?.trim() === "'test failed'" ? declared?.file : testFileNamed(test.name, tool);
  if (file) recordFileFailure(file, output, results, tool);
  else if (parent && lines.some((line) => /\bat Suite(?:Context\.|\.runHook)/.test(line))) {
    const details = describeFailure(lines, declared, tool);
    results.addFinding('load', { ...details, message: `${test.name}: ${details.message}` });
  } else if (!parent || detail)
    results.addFailed({ ...test, file: declared?.file }, () => describeFailure(lines, declared, tool));
}

function recordFileFailure(
  file: string | undefined,
  output: string[],
  results: RunnerResults,
  tool: ToolContext,
): void {
  if (results.findings.some((finding) => finding.kind === 'load' && finding.file === file)) return;
  const details = parseCrash(output, tool, file);
  results.addFinding('load', { ...details, message: details.message || 'The file failed outside any test.' });
}

function describeFailure(
  lines: string[],
  declared: Partial<FailureDetails> | undefined,
  tool: ToolContext,
): FailureDetails {
  const details = parseThrownError(lines, tool, declared?.file);
  const start = lines.findIndex((line) => /^ +at .* \{$/.test(line));
  const properties = start === -1 ? [] : lines.slice(start + 1).map((line) => line.replace(/,$/, ''));
  const { expected, actual } = parseFields(properties);
  const whole = [expected, actual].every(
    (value) => value !== undefined && !/[[{]$|\[(?:Object|Array)\]|' \+$/.test(value),
  );
  return { ...details, ...(details.line ? {} : declared), ...(whole ? { expected, actual } : {}) };
}
