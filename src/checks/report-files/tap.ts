import { type FinalResults, Parser, type Result } from 'tap-parser';
import { MAX_TESTS } from '../parse/collector.ts';
import type { ToolContext } from '../parse/log-reader.ts';
import { PointNumbers } from '../parse/tap/numbers.ts';
import { type Point, recordStream } from '../parse/tap/points.ts';
import { readReportChunks } from './files.ts';

export async function readTapReport(file: string, tool: ToolContext): Promise<void> {
  const parser = new Parser({ preserveWhitespace: false });
  const { points, comments } = collect(parser);
  const numbers = new PointNumbers();
  let final: FinalResults | undefined;
  parser.on('line', (line: string) => numbers.read(line));
  parser.on('complete', (results: FinalResults) => {
    final = results;
  });
  for await (const text of readReportChunks(file)) parser.write(text.replaceAll('\r\n', '\n'));
  parser.end('\n');
  const runResults = tool.open('tap');
  const dialect = comments.some((comment) => comment.startsWith('duration_ms ')) ? 'node:test' : 'tap';
  const broken = final && (whyIncomplete(final) ?? numbers.whyOutsidePlan(final.plan.end, dialect));
  recordStream({ points, dialect, closing: comments, broken }, runResults, tool);
  runResults.close();
}

/** The points of one level, and the comments after the last point. Both lists grow as the parser reads. */
function collect(parser: Parser): { points: Point[]; comments: string[] } {
  const points: Point[] = [];
  const comments: string[] = [];
  let children: Point[] = [];
  parser.on('child', (child: Parser) => {
    children = collect(child).points;
  });
  parser.on('comment', (comment: string) => {
    const text = comment.replace(/^# ?/, '').trimEnd();
    if (text.startsWith('Subtest') || comments.length >= 100) return;
    comments.push(text);
    points.at(-1)?.after.push(text);
  });
  parser.on('assert', ({ name, id, ok, skip, todo, diag }: Result) => {
    const point = {
      name: name || `test ${id}`,
      ok,
      skipped: Boolean(skip || todo),
      fields: stringifyFields(diag),
      children,
    };
    if (points.length < 2 * MAX_TESTS) points.push({ ...point, before: comments.splice(0), after: [] });
    children = [];
  });
  return { points, comments };
}

function stringifyFields(diagnostics: unknown): Point['fields'] {
  const text = (key: string, value: unknown): string => {
    if (typeof value !== 'object' || value === null) return String(value ?? '~');
    if (key !== 'at') return JSON.stringify(value);
    return Object.entries(value)
      .map((entry) => entry.join(': '))
      .join('\n');
  };
  return Object.fromEntries(Object.entries(diagnostics ?? {}).map(([key, value]) => [key, text(key, value)]));
}

function whyIncomplete({ bailout, plan, count }: FinalResults): string | undefined {
  if (bailout) return `Bail out! ${bailout === true ? '' : bailout}`;
  if (plan.end === null) return count > 0 ? `The tests stopped after ${count}, with no plan.` : undefined;
  return count < plan.end ? `The tests stopped after ${count} of ${plan.end}.` : undefined;
}
