// Turns TAP test points into results. Both TAP parsers use this: the line reader for logs, and the parser for reports.

import { recordErrorsOutsideTests, testFileNamed } from '../../readers/javascript/node-test.ts';
import { dedent } from '../block.ts';
import type { FailureDetails, RunnerResults } from '../collector.ts';
import { findComparedValues } from '../comparison.ts';
import type { ToolContext } from '../log-reader.ts';
import { findLocation, parseCrash, parseFrame, type SourceLocation } from '../stack.ts';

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

export function recordStream(stream: Stream, results: RunnerResults, tool: ToolContext): void {
  const node = stream.dialect === 'node:test';
  results.runner = node ? 'node:test' : 'tap';
  const enter = (point: Point, parents: string[]): void => {
    if (node) recordErrorsOutsideTests(point.before, results, tool);
    for (const child of point.children) enter(child, [...parents, point.name]);
    if (node && parents.length === 0 && recordFilePoint(point, results, tool)) return;
    recordPoint(point, [...parents, point.name].join(' > '), results, tool);
  };
  for (const point of stream.dialect === 'tape' ? groupByHeading(stream.points) : stream.points) enter(point, []);
  if (node) recordErrorsOutsideTests(stream.closing, results, tool);
  if (stream.broken) results.addFinding('load', { message: stream.broken });
}

function recordPoint(point: Point, name: string, results: RunnerResults, tool: ToolContext): void {
  const test = { name, group: tool.package };
  const { type, failureType } = point.fields;
  const parent = point.children.length > 0;
  if (point.skipped || point.ok) {
    if (!parent && (point.skipped || type !== 'suite')) results.addTest(test, point.skipped ? 'skipped' : 'passed');
    return;
  }
  const childFailed = point.children.some((child) => !child.ok && !child.skipped);
  if (failureType === 'subtestsFailed' || (!failureType && childFailed)) return;
  const file = parseFrame(point.fields.location ?? '', tool)?.file;
  if (type !== 'suite') results.addFailed({ ...test, file }, () => describeFailure(point, tool));
  else {
    const details = describeFailure(point, tool);
    results.addFinding('load', { ...details, message: `${name}: ${details.message}` });
  }
}

/** Records a point that represents a whole test file. Returns false for any other point. */
function recordFilePoint(point: Point, results: RunnerResults, tool: ToolContext): boolean {
  const { exitCode, signal, error } = point.fields;
  const file = exitCode === undefined ? testFileNamed(point.name, tool) : tool.locate(point.name);
  if (!file && exitCode === undefined) return false;
  if (point.ok && file && point.children.length === 0) results.emptyFiles.push(file);
  if (point.ok || point.children.some((child) => !child.ok)) return true;
  const details = parseCrash(point.before, tool, file);
  if (results.findings.some((finding) => finding.kind === 'load' && finding.file === file)) return true;
  const ending = signal && signal !== '~' ? `was ended by ${signal}` : `exited with code ${exitCode}`;
  results.addFinding('load', {
    ...details,
    message: details.message || (exitCode ? `The file ${ending}.` : (error ?? '')),
  });
  return true;
}

function groupByHeading(assertions: Point[]): Point[] {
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

function describeFailure({ fields, after }: Point, tool: ToolContext): FailureDetails {
  const said = (fields.error ?? fields.message)?.split('\n') ?? (fields.diff?.split('\n') || after);
  const kind = fields.name && !/^(?:Assertion)?Error$/.test(fields.name) ? `${fields.name}: ` : '';
  const expected = fields.expected ?? fields.wanted;
  const actual = fields.actual ?? fields.found ?? fields.got;
  const given = expected !== undefined && actual !== undefined ? { expected, actual } : findComparedValues(said);
  const message = dedent(said.filter((line) => !/^\s*at .*(?:node:|node_modules)/.test(line)));
  return { ...locatePoint(fields, after, tool), message: kind + message, ...given };
}

function locatePoint(fields: Point['fields'], comments: string[], tool: ToolContext): SourceLocation {
  const declared = parseFrame(fields.location ?? fields.at ?? '', tool);
  const thrown = findLocation(fields.stack?.split('\n') ?? [], tool, declared?.file);
  if (thrown.line) return thrown;
  if (declared) return declared;
  const keys = `${fields.at ?? ''}\nfile: ${fields.file ?? ''}\nline: ${fields.line ?? ''}`;
  const named = /\bfile(?:Name)?: (.+)/.exec(keys)?.[1];
  if (named) return { file: tool.locate(named), line: Number(/\bline(?:Number)?: (\d+)/.exec(keys)?.[1]) };
  // bats and Perl's Test::More give the location in a comment.
  const said = comments.map((line) => /^\W*(?:in test file|at) (.{1,300}?),? line (\d+)/.exec(line)).find(Boolean);
  return said?.[1] ? { file: tool.locate(said[1]), line: Number(said[2]) } : {};
}
