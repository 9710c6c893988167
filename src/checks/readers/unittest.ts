import { FailureLines } from '../parse/block.ts';
import { type FailureDetails, MAX_FINDINGS, MAX_TESTS, type RunnerResults, type TestName } from '../parse/collector.ts';
import type { LogReader, ToolContext } from '../parse/log-reader.ts';
import { parseTraceback } from './shared/python-traceback.ts';

const DOUBLE_RULE = '='.repeat(70);
const RULE = '-'.repeat(70);
/** The text after the brackets identifies the subtest. */
const HEADING = /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): ([\w.]{1,300}) \(([\w.-]{1,500})\)/;
/** The start of a test with `-v`. The result may come on a later line, after a docstring or the test's own output. */
const STARTED = /^([\w.]{1,300}) \(([\w.-]{1,500})\)(?: \.\.\.|$)/;
const SKIPPED = /(?:^|^\S.{0,1000} \.\.\. )(?:skipped ['"]|expected failure$)/;
const PROGRESS = /^[.FEsxu]+$/;
const RAN = /^Ran (\d{1,9}) tests? in \d[\d.]*s$/;
const SUMMARY = /^(?:OK|FAILED|NO TESTS RAN)(?: \([a-z\d=, ]{1,200}\))?$/;
/** Failures of these fixtures have a heading like a test's, but unittest does not count them as tests. */
const FIXTURE = /^(?:setUp|tearDown)(?:Class|Module) /;
/** A module that cannot be imported is counted as one test of this class. */
const UNLOADED = ' unittest.loader._FailedTest';

/** A test's key in these maps is `method module.Class`. */
interface Run {
  started: Map<string, 'passed' | 'skipped'>;
  latest?: string;
  /** The first traceback of each test that failed. */
  failed: Map<string, FailureLines | undefined>;
  headings: number;
  dots: number;
  block?: FailureLines;
  ran?: number;
}

/** Reads Python's unittest, and runners built on it. unittest names the passing tests only with `-v`. */
export function readUnittest(tool: ToolContext): LogReader {
  const fresh = (): Run => ({ started: new Map(), failed: new Map(), headings: 0, dots: 0 });
  let run = fresh();
  let previous = '';
  return {
    line(text: string): void {
      const ran = previous.endsWith(RULE) ? RAN.exec(text) : null;
      if (ran) {
        run.ran = Number(ran[1]);
        run.block = undefined;
      } else if (run.ran !== undefined && SUMMARY.test(text)) {
        recordRun(run, text, tool);
        run = fresh();
      } else if (previous.endsWith(DOUBLE_RULE)) readHeading(run, text);
      else if (run.headings === 0) readProgress(run, text);
      else if (text === 'Stdout:' || text === 'Stderr:') run.block = undefined;
      else if (text !== RULE && text !== DOUBLE_RULE) run.block?.add(text);
      previous = text;
    },
    end(): void {},
  };
}

/** From Python 3.11 on, the brackets repeat the method. */
function parseKey([, method = '', owner = '']: RegExpExecArray): string {
  return `${method} ${owner.endsWith(`.${method}`) ? owner.slice(0, -method.length - 1) : owner}`;
}

function readHeading(run: Run, text: string): void {
  const heading = HEADING.exec(text);
  run.block = undefined;
  if (!heading) {
    if (run.headings === 0) readProgress(run, text);
    return;
  }
  const key = parseKey(heading);
  if (run.failed.size >= MAX_TESTS) return;
  run.headings++;
  if (run.failed.has(key)) return;
  if (run.failed.size < 2 * MAX_FINDINGS) run.block = new FailureLines();
  run.failed.set(key, run.block);
  // Only the heading says which subtest it was.
  run.block?.add(text.slice(heading[0].length).trim());
}

function readProgress(run: Run, text: string): void {
  const started = STARTED.exec(text);
  if (started) {
    const key = parseKey(started);
    run.latest = FIXTURE.test(key) || run.started.size >= MAX_TESTS ? undefined : key;
    if (run.latest) run.started.set(key, 'passed');
  } else if (PROGRESS.test(text)) run.dots = text.split('.').length - 1;
  if (run.latest && SKIPPED.test(text)) run.started.set(run.latest, 'skipped');
}

function recordRun(run: Run, summary: string, tool: ToolContext): void {
  const results = tool.open('unittest');
  const count = (label: string): number => Number(new RegExp(`(?:\\(|, )${label}=(\\d{1,9})`).exec(summary)?.[1] ?? 0);
  for (const [key, block] of run.failed) recordFailure(key, block?.lines ?? [], results, tool);
  const named = results.tests.length;
  // The last line counts each failed subtest, while "Ran" counts only the test that contains them.
  const unread = Math.max(0, count('failures') + count('errors') + count('unexpected successes') - run.headings);
  const rest = (run.ran ?? 0) - [...run.failed.keys()].filter((key) => !FIXTURE.test(key)).length - unread;
  if (run.started.size === run.ran && unread === 0) {
    for (const [key, status] of run.started) if (!run.failed.has(key)) results.addTest(testFromKey(key, tool), status);
    results.close();
    return;
  }
  // A skipped subtest or class counts as a skip but not as a test, so the progress dots may show more passes.
  const passed = Math.max(rest - count('skipped') - count('expected failures'), Math.min(rest, run.dots));
  results.closeWithTotals(passed, named + unread);
}

function recordFailure(key: string, lines: string[], results: RunnerResults, tool: ToolContext): void {
  if (key.endsWith(UNLOADED))
    results.addFinding('load', describeFailure(lines, tool, findModuleFile(key.slice(0, -UNLOADED.length), tool)));
  else if (FIXTURE.test(key)) results.addFinding('load', describeFailure([key, ...lines.slice(1)], tool, undefined));
  else {
    const test = testFromKey(key, tool);
    results.addFailed(test, () => describeFailure(lines, tool, test.file));
  }
}

function testFromKey(key: string, tool: ToolContext): TestName {
  const [method = '', owner = ''] = key.split(' ');
  const dot = owner.lastIndexOf('.');
  const module = dot === -1 ? owner : owner.slice(0, dot);
  const name = dot === -1 ? method : `${owner.slice(dot + 1)} > ${method}`;
  return { name, group: module, file: findModuleFile(module, tool) };
}

function findModuleFile(module: string, tool: ToolContext): string | undefined {
  return tool.find(`${module.replaceAll('.', '/')}.py`);
}

/**
 * The exception is the text after the last frame and its source line. Its lines get pytest's `E` prefix, so that the
 * shared traceback parser finds them.
 */
function describeFailure([label, ...lines]: string[], tool: ToolContext, file: string | undefined): FailureDetails {
  const frame = lines.findLastIndex((text) => text.startsWith('  File "'));
  const thrown = lines.findIndex((text, at) => at > frame && /^\S/.test(text));
  const marked = lines.map((text, at) => (thrown !== -1 && at >= thrown ? `E ${text}` : text));
  const details = parseTraceback(marked, tool, file);
  return label ? { ...details, message: `${label}\n${details.message}` } : details;
}
