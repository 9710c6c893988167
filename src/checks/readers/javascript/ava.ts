import { testKind } from '../../../core/protect/patterns.ts';
import { FailureLines } from '../../parse/block.ts';
import { type FailureDetails, MAX_FINDINGS, MAX_TESTS, type RunnerResults } from '../../parse/collector.ts';
import type { LogReader, ToolContext } from '../../parse/log-reader.ts';
import { parseCrash, parseFrame, parseThrownError } from '../../parse/stack.ts';

const PASSED = /^ {2}[✔√] (\[expected fail\] )?(.+)$/;
const SKIPPED = /^ {2}- \[(?:skip|todo)\] (.+)$/;
const FAILED = /^ {2}[✘✖×] \[(?:fail|unexpected pass)\]: (.+)$/;
/** A failure outside any test. AVA's count of the tests that such a failure kept from running adds nothing. */
const BROKEN = /^ {2}(?:[✘✖×] (?!\d+ tests? remaining)|(?=Uncaught exception in |Unhandled rejection in ))(.+)$/;
const TOTAL = /^ {2}(\d{1,9}) (tests? \w+|hooks? failed|known failures?|uncaught exceptions?|unhandled rejections?)$/;
const RULE = '  ─';
const HOOK = /^(?:before|after)(?:Each)?(?:\.always)? hook(?: for |$)/;
/** Mocha and node:test mark their passing tests as AVA does. */
const OTHER_SUMMARY = /^ {2}\d+ passing \(|^ℹ duration_ms /;

interface Run {
  rows: { label: string; status: 'passed' | 'skipped' }[];
  /** Each is a test's label, which a short message may follow. */
  failedRows: string[];
  failures: { label: string; block?: FailureLines }[];
  crashes: { heading: string; block: FailureLines }[];
  block?: FailureLines;
  /** The rule under the rows has been printed. */
  listed: boolean;
  totals?: { failedTests: number; failedHooks: number };
  stoppedEarly?: boolean;
}

/** Reads AVA's default reporter: a row for each test, a rule, each failure again with its error, and the totals. */
export function readAva(tool: ToolContext): LogReader {
  const fresh = (): Run => ({ rows: [], failedRows: [], failures: [], crashes: [], listed: false });
  let run = fresh();
  const end = (): void => {
    if (run.totals) recordRun(run, tool);
    run = fresh();
  };
  return {
    line(text: string): void {
      if ((run.totals && !TOTAL.test(text)) || OTHER_SUMMARY.test(text)) end();
      if (run.listed) readSummaryLine(run, text);
      else readRow(run, text);
    },
    end,
  };
}

function readRow(run: Run, text: string): void {
  const [, expectedToFail, passed] = PASSED.exec(text) ?? [];
  const label = passed ?? SKIPPED.exec(text)?.[1];
  const failed = FAILED.exec(text)?.[1];
  const heading = failed ? undefined : BROKEN.exec(text)?.[1];
  if (!label && !failed && !heading && text !== RULE) {
    run.block?.add(text.slice(2));
    return;
  }
  run.block = undefined;
  run.listed = text === RULE && run.rows.length + run.failedRows.length + run.crashes.length > 0;
  if (label && run.rows.length < MAX_TESTS) {
    run.rows.push({ label: label.slice(0, 1000), status: passed && !expectedToFail ? 'passed' : 'skipped' });
  } else if (failed && run.failedRows.length < MAX_TESTS) run.failedRows.push(failed.slice(0, 1000));
  else if (heading && run.crashes.length < MAX_FINDINGS) {
    run.block = new FailureLines();
    run.crashes.push({ heading, block: run.block });
  }
}

function readSummaryLine(run: Run, text: string): void {
  const [, count, what = ''] = TOTAL.exec(text) ?? [];
  const label = text.slice(2, 1002);
  if (count) {
    run.totals ??= { failedTests: 0, failedHooks: 0 };
    if (what.endsWith('failed')) run.totals[what.startsWith('hook') ? 'failedHooks' : 'failedTests'] = Number(count);
  } else if (label && `${run.failedRows[run.failures.length] ?? ''} `.startsWith(`${label} `)) {
    run.block = run.failures.length < 2 * MAX_FINDINGS ? new FailureLines() : undefined;
    run.failures.push({ label, block: run.block });
  } else if (text === RULE) run.block = undefined;
  else if (text.startsWith('  `--fail-fast` is on')) run.stoppedEarly = true;
  else run.block?.add(text.slice(2));
}

function recordRun({ rows, failures, crashes, totals, stoppedEarly = false }: Run, tool: ToolContext): void {
  const results = tool.open('ava');
  const group = tool.package;
  for (const { label, status } of rows) results.addTest({ name: titleOf(label), group }, status);
  for (const { label, block } of failures) {
    const name = titleOf(label);
    const details = (): FailureDetails => describeFailure(block?.lines ?? [], tool);
    if (totals?.failedHooks && (totals.failedTests === 0 || HOOK.test(name))) {
      const found = details();
      results.addFinding('load', { ...found, message: `${name}: ${found.message}` });
    } else results.addFailed({ name, group }, details);
  }
  for (const { heading, block } of crashes) recordCrash(heading, block.lines, results, tool);
  results.stoppedEarly = stoppedEarly;
  results.closeWithTotals(0, totals?.failedTests ?? 0);
}

/**
 * A label starts with a part of the file's path that depends on which other files run, and may end in the test's
 * duration. Neither can be part of the test's identity.
 */
function titleOf(label: string): string {
  return (label.split(' › ').at(-1) ?? '').replace(/(?: \(\d[\d.]*m?s\)| \(\d+m [\d.]+s\)){1,2}$/, '');
}

function describeFailure(lines: readonly string[], tool: ToolContext): FailureDetails {
  const framed = lines.map((line) => line.replace(/^› (?:file:\/\/(?!\/))?/, 'at '));
  const isPlace = (line: string): boolean => /^\S+:\d+$/.test(line);
  const files = framed.flatMap((line) => parseFrame(line, tool)?.file ?? []);
  const testFile = files.find((file) => testKind(file) === 'test');
  const rest = framed.filter((line) => !isPlace(line) && !/^ +\d+:(?: |$)/.test(line));
  return parseThrownError([...rest, ...framed.filter(isPlace).map((line) => `at ${line}`)], tool, testFile);
}

function recordCrash(heading: string, lines: readonly string[], results: RunnerResults, tool: ToolContext): void {
  const printed = /\S+\.[cm]?[jt]sx?\b/.exec(heading.slice(0, 500))?.[0];
  const file = printed && tool.locate(printed);
  if (file && results.findings.some((finding) => finding.kind === 'load' && finding.file === file)) return;
  const details = parseCrash(lines, tool, file);
  results.addFinding('load', { ...details, message: `${heading}\n${details.message}` });
}
