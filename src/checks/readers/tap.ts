import { FailureLines, indentOf } from '../parse/block.ts';
import { MAX_FINDINGS, MAX_TESTS, type RunnerResults } from '../parse/collector.ts';
import type { LogReader, ToolContext } from '../parse/log-reader.ts';
import { parseCrash } from '../parse/stack.ts';
import { parseFields } from '../parse/tap/fields.ts';
import { PointNumbers } from '../parse/tap/numbers.ts';
import { type Point, recordStream, type Stream } from '../parse/tap/points.ts';

const POINT = /^(not )?ok(?: (\d+))?(?: (- )?(?!\s*\t)(.*))?$/;
const DIRECTIVE = /(?:^|\s)# ?(?:skip|todo)/i;
const MAX_COMMENTS = 60;
const MAX_DEPTH = 50;

/**
 * Reads TAP that is mixed with other output, from node:test, tape, bats or a script. A log may hold several streams.
 */
export function readTap(tool: ToolContext): LogReader {
  let stream: TapStream | undefined;
  return {
    line(text: string): void {
      if (stream?.takesAsYaml(text)) return;
      const versioned = /^TAP version \d+$/.test(text);
      const plan = /^1\.\.\d+(?: #|$)/.test(text);
      const first = /^(?:not )?ok 1(?: |$)/.test(text);
      if (versioned || ((plan || first) && (!stream || stream.isOver(plan)))) {
        stream?.end();
        stream = new TapStream(tool, versioned);
      }
      if (!versioned) stream?.line(text);
    },
    end: (): void => stream?.end(),
  };
}

class TapStream {
  readonly #tool: ToolContext;
  readonly #versioned: boolean;
  #results: RunnerResults | undefined;
  #dialect: Stream['dialect'] = 'tap';
  /** The points at each depth that have no parent yet: a parent comes after its children. */
  readonly #levels: Point[][] = [[]];
  readonly #subtests: string[] = [];
  #plan: number | undefined;
  #bail: string | undefined;
  #comments: string[] = [];
  #other: string[] = [];
  #last: Point | undefined;
  #yaml: { indent: number; block: FailureLines } | undefined;
  readonly #numbers = new PointNumbers();
  readonly #seen = { top: 0, all: 0, failed: 0 };

  constructor(tool: ToolContext, versioned: boolean) {
    this.#tool = tool;
    this.#versioned = versioned;
  }

  /**
   * Whether the next line would start another stream. That line is a plan if `plan` is set, or else a point numbered 1.
   */
  isOver(plan: boolean): boolean {
    return plan ? this.#plan !== undefined : this.#seen.top > 0 && (!this.#versioned || this.#isComplete());
  }

  takesAsYaml(text: string): boolean {
    if (!this.#yaml) return false;
    const { indent, block } = this.#yaml;
    const inside = !text.trim() || indentOf(text) >= indent;
    if (inside && text.slice(indent) !== '...') block.add(text);
    else this.#endYaml();
    return inside;
  }

  line(text: string): void {
    const body = text.trimStart();
    const indent = text.length - body.length;
    const depth = Math.min(MAX_DEPTH, Math.ceil(indent / 4));
    const over = this.#isComplete();
    // After the last planned test, a line such as "ok 12 files linted" is other output.
    if (!over || /^not ok \d|^ok \d+ - /.test(text)) this.#numbers.read(text);
    const point = over || indent % 4 !== 0 ? null : POINT.exec(body);
    if (point) this.#point(point, depth);
    else if (body === '---' && indent > 0 && this.#last) this.#yaml = { indent, block: new FailureLines() };
    else if (body.startsWith('#')) this.#comment(body.replace(/^# ?/, ''), depth);
    else if (/^1\.\.\d+(?: #|$)/.test(text)) this.#plan = Number.parseInt(text.slice(3), 10);
    else if (/^Bail out!/i.test(body)) this.#bail ??= body;
    else if (body && !/^1\.\./.test(body)) pushBounded(this.#other, text);
    if (!over && this.#isComplete()) this.#open().close();
  }

  end(): void {
    this.#endYaml();
    if (this.#seen.all === 0 && !this.#versioned && !this.#bail) return;
    for (let depth = this.#levels.length - 2; depth >= 0; depth--) {
      if (this.#levels[depth + 1]?.length) this.#addPoint(this.#newPoint(this.#subtests[depth] ?? ''), depth);
    }
    const broken = this.#bail ?? this.#whyIncomplete() ?? this.#numbers.whyOutsidePlan(this.#plan, this.#dialect);
    const results = this.#open();
    if (broken && this.#seen.all > 0) results.close();
    results.uncertain = !this.#versioned && this.#plan === undefined;
    const points = this.#levels[0] ?? [];
    recordStream({ points, dialect: this.#dialect, closing: this.#comments, broken }, results, this.#tool);
  }

  #open(): RunnerResults {
    this.#results ??= this.#tool.open('tap');
    return this.#results;
  }

  #isComplete(): boolean {
    return this.#plan !== undefined && this.#seen.top >= this.#plan && (this.#plan > 0 || this.#versioned);
  }

  #whyIncomplete(): string | undefined {
    if (this.#isComplete() || (this.#plan === undefined && !this.#versioned)) return undefined;
    const reached = this.#plan === undefined ? `${this.#seen.top}, with no plan` : `${this.#seen.top} of ${this.#plan}`;
    return `The tests stopped after ${reached}.\n${parseCrash(this.#other, this.#tool, undefined).message}`;
  }

  #comment(text: string, depth: number): void {
    if (text.startsWith('Subtest: ')) this.#subtests[depth] = unescaped(text.slice('Subtest: '.length));
    else if (text.startsWith('duration_ms ') && this.#versioned) this.#dialect = 'node:test';
    else {
      pushBounded(this.#comments, unescaped(text));
      const after = this.#last && !this.#last.ok && this.#dialect === 'tap' ? this.#last.after : undefined;
      if (after && after.length < MAX_COMMENTS && this.#seen.failed <= MAX_FINDINGS) after.push(text.slice(0, 500));
    }
  }

  #point([, not, number, dash, rest = '']: RegExpExecArray, depth: number): void {
    const headed = this.#versioned && this.#comments.length > 0 && this.#plan === undefined;
    if (this.#seen.all === 0 && headed && !dash && depth === 0) this.#dialect = 'tape';
    this.#seen.all++;
    if (depth === 0) this.#seen.top++;
    const directive = rest.search(DIRECTIVE);
    const title = (directive === -1 ? rest : rest.slice(0, directive)).replace(/ (?:# time=[\d.]+m?s|in \d+ms)$/, '');
    const point = this.#newPoint(unescaped(title.slice(0, 500)) || `test ${number ?? this.#seen.top}`);
    point.ok = !not;
    point.skipped = directive !== -1;
    if (not) this.#seen.failed++;
    const keepsComments = this.#dialect === 'tape' || (not && this.#seen.failed <= MAX_FINDINGS);
    point.before = keepsComments
      ? this.#comments
      : this.#comments.filter((line) => line.startsWith('Error: ')).slice(0, 3);
    this.#last = point;
    this.#comments = [];
    this.#other = [];
    if (this.#seen.all <= MAX_TESTS || (not && this.#seen.failed <= MAX_TESTS)) this.#addPoint(point, depth);
  }

  #newPoint(name: string): Point {
    return { name, ok: true, skipped: false, fields: {}, before: [], after: [], children: [] };
  }

  #addPoint(point: Point, depth: number): void {
    point.children = this.#levels.splice(depth + 1).flat();
    this.#levels[depth] ??= [];
    this.#levels[depth].push(point);
  }

  #endYaml(): void {
    if (!this.#yaml || !this.#last) return;
    const fields = parseFields(this.#yaml.block.lines);
    this.#yaml = undefined;
    if (fields.duration_ms && this.#subtests.length > 0) this.#dialect = 'node:test';
    const detailed = !this.#last.ok && this.#seen.failed <= 2 * MAX_FINDINGS;
    const marks = Object.entries(fields).filter(([key]) => /^(?:type|failureType|exitCode)$/.test(key));
    this.#last.fields = detailed ? fields : Object.fromEntries(marks);
  }
}

function pushBounded(lines: string[], line: string): void {
  lines.push(line.slice(0, 1000));
  if (lines.length > MAX_COMMENTS) lines.shift();
}

function unescaped(text: string): string {
  return text.replace(/\\([#\\])/g, '$1');
}
