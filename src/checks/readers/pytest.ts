import { FailureLines } from '../parse/block.ts';
import { type FailureDetails, MAX_FINDINGS, MAX_TESTS, type RunnerResults } from '../parse/collector.ts';
import { findComparedValues } from '../parse/comparison.ts';
import type { LogReader, ToolContext } from '../parse/log-reader.ts';
import { parseTraceback } from './shared/python-traceback.ts';
import { sumCounts } from './shared/totals.ts';

const SECTION = /^=+ (.+?) =+$/;
const HEADING = /^_+ (?!_ )(?:ERROR (?:at (?:setup|teardown) of|collecting) )?(.+?) _+$/;
const ROW = /^(PASSED|FAILED|ERROR|XFAIL|XPASS) (.+)$/;
const TOTALS = /^(?:=+ )?(?:no tests ran|\d+ [a-z]+(?: [a-z]+)?(?:, \d+ [a-z]+(?: [a-z]+)?)*) in \d[\d.]*s\b/;

interface Run {
  /** Tracebacks by their heading, in order. */
  blocks: Map<string, FailureLines[]>;
  headings: number;
  rows: [status: string, rest: string][];
  /** The ids of the tests that pytest-rerunfailures ran again. */
  retried: Set<string>;
  section?: string;
  block?: FailureLines;
}

/** Reads pytest's tracebacks and its short summary. pawl sets pytest's options so that the summary names every test. */
export function readPytest(tool: ToolContext): LogReader {
  const fresh = (): Run => ({ blocks: new Map(), headings: 0, rows: [], retried: new Set() });
  let run = fresh();
  const traceback = (text: string): void => {
    const heading = text.startsWith('_') ? HEADING.exec(text)?.[1] : undefined;
    if (heading) {
      run.block = run.headings++ < 2 * MAX_FINDINGS ? new FailureLines() : undefined;
      if (run.block) run.blocks.set(heading, [...(run.blocks.get(heading) ?? []), run.block]);
    } else if (/^-+ Captured .* -+$/.test(text)) run.block = undefined;
    else run.block?.add(text);
  };
  return {
    line(text: string): void {
      if (TOTALS.test(text) && (text.startsWith('=') || /passed|failed|error|skipped|deselected|no tests/.test(text))) {
        recordRun(run, text, tool);
        run = fresh();
      } else if (text.startsWith('=') && SECTION.test(text)) {
        run.section = SECTION.exec(text)?.[1];
        run.block = undefined;
      } else if (run.section === 'FAILURES' || run.section === 'ERRORS') traceback(text);
      else if (run.rows.length + run.retried.size < 2 * MAX_TESTS) readSummaryRow(run, text);
    },
    end(): void {},
  };
}

function readSummaryRow(run: Run, text: string): void {
  if (run.section === 'rerun test summary info') run.retried.add(text.slice('RERUN '.length, 1500));
  const [, status, rest] = (run.section === 'short test summary info' && ROW.exec(text)) || [];
  if (status && rest) run.rows.push([status, rest.slice(0, 1500)]);
}

function recordRun(run: Run, totals: string, tool: ToolContext): void {
  const results = tool.open('pytest');
  const failed = new Set<string>();
  for (const [status, rest] of run.rows) {
    const { id, reason } = splitRow(rest);
    // A test that passes and then fails in its teardown has two rows, and the failure comes first.
    if (failed.has(id)) continue;
    if (status === 'FAILED' || status === 'ERROR') failed.add(id);
    recordRow(status, id, reason, run, results, tool);
  }
  results.closeWithTotals(sumCounts(totals, 'passed|xpassed'), sumCounts(totals, 'failed'));
}

function recordRow(
  status: string,
  id: string,
  reason: string,
  run: Run,
  results: RunnerResults,
  tool: ToolContext,
): void {
  const [printed = '', ...names] = id.split(/(?<!\[.*)::/);
  const file = tool.locate(printed);
  const test = { name: names.join(' > '), group: file, file };
  const details = (): FailureDetails => {
    const lines = run.blocks.get(names.join('.') || printed)?.shift()?.lines;
    return lines ? parseTraceback(lines, tool, file) : { file, message: reason, ...findComparedValues([reason]) };
  };
  if (status === 'XFAIL') results.addTest(test, 'skipped');
  else if (status === 'PASSED' && run.retried.has(id)) results.addFlaky(test);
  else if (status === 'PASSED' || status === 'XPASS') results.addTest(test, 'passed');
  else if (names.length > 0) results.addFailed(test, details);
  else results.addFinding('load', details());
}

/** A dash separates the id from the reason. A parameter in brackets may contain a dash too. */
function splitRow(row: string): { id: string; reason: string } {
  const dash = row.indexOf(' - ');
  const bracket = row.indexOf('[');
  let closing = dash;
  if (bracket !== -1 && bracket < dash) {
    const end = row.indexOf('] - ');
    closing = end === -1 ? -1 : end + 1;
  }
  return closing === -1 ? { id: row, reason: '' } : { id: row.slice(0, closing), reason: row.slice(closing + 3) };
}
