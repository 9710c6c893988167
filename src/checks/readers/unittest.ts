import { Block } from '../parse/block.ts';
import { type Fault, MOST_FINDINGS, MOST_TESTS, type RunnerResults, type TestName } from '../parse/collector.ts';
import type { LogReader, Site } from '../parse/log-reader.ts';
import { pythonFault } from './shared/python-traceback.ts';

const DOUBLE_RULE = '='.repeat(70);
const RULE = '-'.repeat(70);
/** The text after the brackets identifies the subtest. */
const HEADING = /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): ([\w.]{1,300}) \(([\w.-]{1,500})\)/;
/** The start of a test with `-v`. The result may come on a later line, after a docstring or the test's own output. */
const STARTED = /^([\w.]{1,300}) \(([\w.-]{1,500})\)(?: \.\.\.|$)/;
const SKIPPED = /(?:^|^\S.{0,1000} \.\.\. )(?:skipped ['"]|expected failure$)/;
const PROGRESS = /^[.FEsxu]+$/;
const RAN = /^Ran (\d{1,9}) tests? in \d[\d.]*s$/;
const VERDICT = /^(?:OK|FAILED|NO TESTS RAN)(?: \([a-z\d=, ]{1,200}\))?$/;
/** Failures of these fixtures have a heading like a test's, but unittest does not count them as tests. */
const FIXTURE = /^(?:setUp|tearDown)(?:Class|Module) /;
/** A module that cannot be imported is counted as one test of this class. */
const UNLOADED = ' unittest.loader._FailedTest';

/** A test's key in these maps is `method module.Class`. */
interface Run {
  started: Map<string, 'passed' | 'skipped'>;
  latest?: string;
  /** The first traceback of each test that failed. */
  failed: Map<string, Block | undefined>;
  headings: number;
  dots: number;
  block?: Block;
  ran?: number;
}

/** Reads Python's unittest, and runners built on it. unittest names the passing tests only with `-v`. */
export function readUnittest(site: Site): LogReader {
  const fresh = (): Run => ({ started: new Map(), failed: new Map(), headings: 0, dots: 0 });
  let run = fresh();
  let previous = '';
  return {
    line(text: string): void {
      const ran = previous.endsWith(RULE) ? RAN.exec(text) : null;
      if (ran) {
        run.ran = Number(ran[1]);
        run.block = undefined;
      } else if (run.ran !== undefined && VERDICT.test(text)) {
        enterRun(run, text, site);
        run = fresh();
      } else if (previous.endsWith(DOUBLE_RULE)) hearHeading(run, text);
      else if (run.headings === 0) hearProgress(run, text);
      else if (text === 'Stdout:' || text === 'Stderr:') run.block = undefined;
      else if (text !== RULE && text !== DOUBLE_RULE) run.block?.add(text);
      previous = text;
    },
    end(): void {},
  };
}

/** From Python 3.11 on, the brackets repeat the method. */
function keyOf([, method = '', owner = '']: RegExpExecArray): string {
  return `${method} ${owner.endsWith(`.${method}`) ? owner.slice(0, -method.length - 1) : owner}`;
}

function hearHeading(run: Run, text: string): void {
  const heading = HEADING.exec(text);
  run.block = undefined;
  if (!heading) {
    if (run.headings === 0) hearProgress(run, text);
    return;
  }
  const key = keyOf(heading);
  if (run.failed.size >= MOST_TESTS) return;
  run.headings++;
  if (run.failed.has(key)) return;
  if (run.failed.size < 2 * MOST_FINDINGS) run.block = new Block();
  run.failed.set(key, run.block);
  // Only the heading says which subtest it was.
  run.block?.add(text.slice(heading[0].length).trim());
}

function hearProgress(run: Run, text: string): void {
  const started = STARTED.exec(text);
  if (started) {
    const key = keyOf(started);
    run.latest = FIXTURE.test(key) || run.started.size >= MOST_TESTS ? undefined : key;
    if (run.latest) run.started.set(key, 'passed');
  } else if (PROGRESS.test(text)) run.dots = text.split('.').length - 1;
  if (run.latest && SKIPPED.test(text)) run.started.set(run.latest, 'skipped');
}

function enterRun(run: Run, verdict: string, site: Site): void {
  const account = site.open('unittest');
  const count = (label: string): number => Number(new RegExp(`(?:\\(|, )${label}=(\\d{1,9})`).exec(verdict)?.[1] ?? 0);
  for (const [key, block] of run.failed) enterFailure(key, block?.lines ?? [], account, site);
  const named = account.tests.length;
  // The last line counts each failed subtest, while "Ran" counts only the test that contains them.
  const unread = Math.max(0, count('failures') + count('errors') + count('unexpected successes') - run.headings);
  const rest = (run.ran ?? 0) - [...run.failed.keys()].filter((key) => !FIXTURE.test(key)).length - unread;
  if (run.started.size === run.ran && unread === 0) {
    for (const [key, status] of run.started) if (!run.failed.has(key)) account.list(testOf(key, site), status);
    account.close();
    return;
  }
  // A skipped subtest or class counts as a skip but not as a test, so the progress dots may show more passes.
  const passed = Math.max(rest - count('skipped') - count('expected failures'), Math.min(rest, run.dots));
  account.tally(passed, named + unread);
}

function enterFailure(key: string, lines: string[], account: RunnerResults, site: Site): void {
  if (key.endsWith(UNLOADED)) account.note('load', faultOf(lines, site, fileOf(key.slice(0, -UNLOADED.length), site)));
  else if (FIXTURE.test(key)) account.note('load', faultOf([key, ...lines.slice(1)], site, undefined));
  else {
    const test = testOf(key, site);
    account.fail(test, () => faultOf(lines, site, test.file));
  }
}

function testOf(key: string, site: Site): TestName {
  const [method = '', owner = ''] = key.split(' ');
  const dot = owner.lastIndexOf('.');
  const module = dot === -1 ? owner : owner.slice(0, dot);
  const name = dot === -1 ? method : `${owner.slice(dot + 1)} > ${method}`;
  return { name, group: module, file: fileOf(module, site) };
}

function fileOf(module: string, site: Site): string | undefined {
  return site.find(`${module.replaceAll('.', '/')}.py`);
}

/**
 * The exception is the text after the last frame and its source line. Its lines get pytest's `E` prefix, so that the
 * shared traceback parser finds them.
 */
function faultOf([label, ...lines]: string[], site: Site, file: string | undefined): Fault {
  const frame = lines.findLastIndex((text) => text.startsWith('  File "'));
  const thrown = lines.findIndex((text, at) => at > frame && /^\S/.test(text));
  const marked = lines.map((text, at) => (thrown !== -1 && at >= thrown ? `E ${text}` : text));
  const fault = pythonFault(marked, site, file);
  return label ? { ...fault, message: `${label}\n${fault.message}` } : fault;
}
