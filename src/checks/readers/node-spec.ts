import { Block } from '../parse/block.ts';
import { type Fault, MOST_FINDINGS, MOST_TESTS, type RunnerResults } from '../parse/collector.ts';
import type { LogReader, Site } from '../parse/log-reader.ts';
import { crashFault, placeOf, thrownFault } from '../parse/stack.ts';
import { fieldsOf } from '../parse/tap/fields.ts';
import { strayErrors, testFileNamed } from './node-test.ts';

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
  details: Map<string, { at: string; block: Block }[]>;
  failed: number;
  account?: RunnerResults;
}

/** node:test's spec reporter: a tree of results, totals, then each failure again with its error. */
export function readNodeSpec(site: Site): LogReader {
  const fresh = (): Run => ({ rows: [], remarks: [], details: new Map(), failed: 0 });
  let run = fresh();
  let parents: string[] = [];
  let output: string[] = [];
  let at: string | undefined;
  let block: Block | undefined;
  let detailed = 0;

  const end = (): void => {
    if (run.account) enterRun(run, run.account, site);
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
      block = text.startsWith('✖') && detailed++ < 2 * MOST_FINDINGS ? new Block() : undefined;
      const name = titleOf(text.slice(2), false);
      if (block) run.details.set(name, [...(run.details.get(name) ?? []), { at, block }]);
      at = undefined;
    } else if (!text || text.startsWith(' ')) block?.add(text);
    else return text === '✖ failing tests:';
    return true;
  };
  const row = ([, indent = '', mark, rest = '']: RegExpExecArray): void => {
    const depth = Math.min(50, indent.length >> 1);
    const status = statusOf(mark, rest);
    const name = titleOf(rest, status === 'skipped');
    const parent = parents[depth] === name;
    parents = parents.slice(0, depth);
    if (mark === '▶' && !DURATION.test(rest)) parents[depth] = name;
    else {
      const told = status === 'failed' && run.failed++ < MOST_FINDINGS;
      const room = run.rows.length < (status === 'failed' ? 2 : 1) * MOST_TESTS;
      if (room)
        run.rows.push({ names: [...parents.filter(Boolean), name], status, parent, output: told ? output : [] });
    }
    output = [];
  };
  return {
    line(text: string): void {
      if (run.account && detail(text)) return;
      if (run.account) end();
      const match = ROW.exec(text);
      if (match) row(match);
      else if (/^ℹ duration_ms \d/.test(text)) {
        run.account = site.open('node:test');
        run.account.close();
      } else if (text.startsWith('ℹ Error: ') && run.remarks.length < MOST_FINDINGS) run.remarks.push(text.slice(2));
      else {
        output.push(text);
        if (output.length > 80) output = output.slice(-60);
      }
    },
    end,
  };
}

function statusOf(mark: string | undefined, rest: string): Row['status'] {
  if (mark === '﹣' || mark === '⚠' || /ms\) # /.test(rest)) return 'skipped';
  return mark === '✖' ? 'failed' : 'passed';
}

function titleOf(row: string, skipped: boolean): string {
  const duration = row.search(DURATION);
  if (duration !== -1) return row.slice(0, Math.min(duration, 500));
  return (skipped ? row.replace(/ # (?:SKIP|TODO)$/, '') : row).slice(0, 500);
}

function enterRun(run: Run, account: RunnerResults, site: Site): void {
  strayErrors(run.remarks, account, site);
  for (const row of run.rows) {
    const name = row.names.join(' > ');
    const file = row.parent ? undefined : testFileNamed(name, site);
    if (row.status === 'failed') enterFailure(row, run, account, site);
    else if (file) account.emptyFiles.push(file);
    else if (!row.parent) account.list({ name, group: site.package }, row.status);
  }
}

function enterFailure({ names, parent, output }: Row, run: Run, account: RunnerResults, site: Site): void {
  const test = { name: names.join(' > '), group: site.package };
  const detail = run.details.get(names.at(-1) ?? '')?.shift();
  const lines = detail?.block.lines ?? [];
  const declared = placeOf(detail?.at ?? '', site);
  const file = lines[0]?.trim() === "'test failed'" ? declared?.file : testFileNamed(test.name, site);
  if (file) enterFile(file, output, account, site);
  else if (parent && lines.some((line) => /\bat Suite(?:Context\.|\.runHook)/.test(line))) {
    const fault = faultOf(lines, declared, site);
    account.note('load', { ...fault, message: `${test.name}: ${fault.message}` });
  } else if (!parent || detail) account.fail({ ...test, file: declared?.file }, () => faultOf(lines, declared, site));
}

function enterFile(file: string | undefined, output: string[], account: RunnerResults, site: Site): void {
  if (account.findings.some((finding) => finding.kind === 'load' && finding.file === file)) return;
  const fault = crashFault(output, site, file);
  account.note('load', { ...fault, message: fault.message || 'The file failed outside any test.' });
}

function faultOf(lines: string[], declared: Partial<Fault> | undefined, site: Site): Fault {
  const fault = thrownFault(lines, site, declared?.file);
  const start = lines.findIndex((line) => /^ +at .* \{$/.test(line));
  const properties = start === -1 ? [] : lines.slice(start + 1).map((line) => line.replace(/,$/, ''));
  const { expected, actual } = fieldsOf(properties);
  const whole = [expected, actual].every(
    (value) => value !== undefined && !/[[{]$|\[(?:Object|Array)\]|' \+$/.test(value),
  );
  return { ...fault, ...(fault.line ? {} : declared), ...(whole ? { expected, actual } : {}) };
}
