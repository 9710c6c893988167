// Turns TAP test points into results. Both TAP parsers use this: the line reader for logs, and the parser for reports.

import { strayErrors, testFileNamed } from '../../readers/node-test.ts';
import { paragraph } from '../block.ts';
import type { Fault, RunnerResults } from '../collector.ts';
import { comparisonIn } from '../comparison.ts';
import type { Site } from '../log-reader.ts';
import { crashFault, type Place, placeIn, placeOf } from '../stack.ts';

export interface Point {
  name: string;
  ok: boolean;
  /** The point has a SKIP or a TODO directive. */
  skipped: boolean;
  /** The top-level keys of the point's YAML block. */
  fields: Record<string, string>;
  /** The comments above and below the point. */
  before: string[];
  after: string[];
  children: Point[];
}

export interface Stream {
  points: Point[];
  /** tape names a test in a comment, and its points are assertions. */
  dialect: 'tap' | 'node:test' | 'tape';
  /** The comments after the last point. */
  closing: string[];
  /** Why the stream is incomplete: it bailed out, or has fewer points than its plan. */
  broken?: string;
}

export function enterStream(stream: Stream, account: RunnerResults, site: Site): void {
  const node = stream.dialect === 'node:test';
  account.runner = node ? 'node:test' : 'tap';
  const enter = (point: Point, parents: string[]): void => {
    if (node) strayErrors(point.before, account, site);
    for (const child of point.children) enter(child, [...parents, point.name]);
    if (node && parents.length === 0 && enterFile(point, account, site)) return;
    enterPoint(point, [...parents, point.name].join(' > '), account, site);
  };
  for (const point of stream.dialect === 'tape' ? byHeading(stream.points) : stream.points) enter(point, []);
  if (node) strayErrors(stream.closing, account, site);
  if (stream.broken) account.note('load', { message: stream.broken });
}

function enterPoint(point: Point, name: string, account: RunnerResults, site: Site): void {
  const test = { name, group: site.package };
  const { type, failureType } = point.fields;
  const parent = point.children.length > 0;
  if (point.skipped || point.ok) {
    if (!parent && (point.skipped || type !== 'suite')) account.list(test, point.skipped ? 'skipped' : 'passed');
    return;
  }
  const childFailed = point.children.some((child) => !child.ok && !child.skipped);
  if (failureType === 'subtestsFailed' || (!failureType && childFailed)) return;
  const file = placeOf(point.fields.location ?? '', site)?.file;
  if (type !== 'suite') account.fail({ ...test, file }, () => faultOf(point, site));
  else {
    const fault = faultOf(point, site);
    account.note('load', { ...fault, message: `${name}: ${fault.message}` });
  }
}

/** Records a point that represents a whole test file. Returns false for any other point. */
function enterFile(point: Point, account: RunnerResults, site: Site): boolean {
  const { exitCode, signal, error } = point.fields;
  const file = exitCode === undefined ? testFileNamed(point.name, site) : site.locate(point.name);
  if (!file && exitCode === undefined) return false;
  if (point.ok && file && point.children.length === 0) account.emptyFiles.push(file);
  if (point.ok || point.children.some((child) => !child.ok)) return true;
  const fault = crashFault(point.before, site, file);
  if (account.findings.some((finding) => finding.kind === 'load' && finding.file === file)) return true;
  const ending = signal && signal !== '~' ? `was ended by ${signal}` : `exited with code ${exitCode}`;
  account.note('load', { ...fault, message: fault.message || (exitCode ? `The file ${ending}.` : (error ?? '')) });
  return true;
}

function byHeading(assertions: Point[]): Point[] {
  const tests: Point[] = [];
  for (const assertion of assertions) {
    for (const heading of assertion.before) {
      const name = heading.replace(/^(?:SKIP|TODO) /, '');
      tests.push({ name, ok: true, skipped: name !== heading, fields: {}, before: [], after: [], children: [] });
    }
    const test = tests.at(-1);
    if (!test?.ok || assertion.ok || assertion.skipped) continue;
    Object.assign(test, { ok: false, skipped: false, fields: { ...assertion.fields, message: assertion.name } });
  }
  return tests;
}

function faultOf({ fields, after }: Point, site: Site): Fault {
  const said = (fields.error ?? fields.message)?.split('\n') ?? (fields.diff?.split('\n') || after);
  const kind = fields.name && !/^(?:Assertion)?Error$/.test(fields.name) ? `${fields.name}: ` : '';
  const expected = fields.expected ?? fields.wanted;
  const actual = fields.actual ?? fields.found ?? fields.got;
  const given = expected !== undefined && actual !== undefined ? { expected, actual } : comparisonIn(said);
  const message = paragraph(said.filter((line) => !/^\s*at .*(?:node:|node_modules)/.test(line)));
  return { ...placeOfPoint(fields, after, site), message: kind + message, ...given };
}

function placeOfPoint(fields: Point['fields'], comments: string[], site: Site): Place {
  const declared = placeOf(fields.location ?? fields.at ?? '', site);
  const thrown = placeIn(fields.stack?.split('\n') ?? [], site, declared?.file);
  if (thrown.line) return thrown;
  if (declared) return declared;
  const keys = `${fields.at ?? ''}\nfile: ${fields.file ?? ''}\nline: ${fields.line ?? ''}`;
  const named = /\bfile(?:Name)?: (.+)/.exec(keys)?.[1];
  if (named) return { file: site.locate(named), line: Number(/\bline(?:Number)?: (\d+)/.exec(keys)?.[1]) };
  // bats and Perl's Test::More give the location in a comment.
  const said = comments.map((line) => /^\W*(?:in test file|at) (.{1,300}?),? line (\d+)/.exec(line)).find(Boolean);
  return said?.[1] ? { file: site.locate(said[1]), line: Number(said[2]) } : {};
}
