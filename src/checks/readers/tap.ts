import { Block, indentOf } from '../parse/block.ts';
import { MOST_FINDINGS, MOST_TESTS, type RunnerResults } from '../parse/collector.ts';
import type { LogReader, Site } from '../parse/log-reader.ts';
import { crashFault } from '../parse/stack.ts';
import { fieldsOf } from '../parse/tap/fields.ts';
import { enterStream, type Point, type Stream } from '../parse/tap/points.ts';

const POINT = /^(not )?ok(?: (\d+))?(?: (- )?(?!\s*\t)(.*))?$/;
const DIRECTIVE = /(?:^|\s)# ?(?:skip|todo)/i;
const MOST_COMMENTS = 60;
const MOST_DEPTH = 50;

/**
 * Reads TAP that is mixed with other output, from node:test, tape, bats or a script. A log may hold several streams.
 */
export function readTap(site: Site): LogReader {
  let stream: TapStream | undefined;
  return {
    line(text: string): void {
      if (stream?.takesAsYaml(text)) return;
      const versioned = /^TAP version \d+$/.test(text);
      const plan = /^1\.\.\d+(?: #|$)/.test(text);
      const first = /^(?:not )?ok 1(?: |$)/.test(text);
      if (versioned || ((plan || first) && (!stream || stream.isOver(plan)))) {
        stream?.end();
        stream = new TapStream(site, versioned);
      }
      if (!versioned) stream?.line(text);
    },
    end: (): void => stream?.end(),
  };
}

class TapStream {
  readonly #site: Site;
  readonly #versioned: boolean;
  #account: RunnerResults | undefined;
  #dialect: Stream['dialect'] = 'tap';
  /** The points at each depth that have no parent yet: a parent comes after its children. */
  readonly #levels: Point[][] = [[]];
  readonly #subtests: string[] = [];
  #plan: number | undefined;
  #bail: string | undefined;
  #comments: string[] = [];
  #other: string[] = [];
  #last: Point | undefined;
  #yaml: { indent: number; block: Block } | undefined;
  readonly #seen = { top: 0, all: 0, failed: 0 };

  constructor(site: Site, versioned: boolean) {
    this.#site = site;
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
    const depth = Math.min(MOST_DEPTH, Math.ceil(indent / 4));
    const over = this.#isComplete();
    const point = over || indent % 4 !== 0 ? null : POINT.exec(body);
    if (point) this.#point(point, depth);
    else if (body === '---' && indent > 0 && this.#last) this.#yaml = { indent, block: new Block() };
    else if (body.startsWith('#')) this.#comment(body.replace(/^# ?/, ''), depth);
    else if (/^1\.\.\d+(?: #|$)/.test(text)) this.#plan = Number.parseInt(text.slice(3), 10);
    else if (/^Bail out!/i.test(body)) this.#bail ??= body;
    else if (body && !/^1\.\./.test(body)) keep(this.#other, text);
    if (!over && this.#isComplete()) this.#open().close();
  }

  end(): void {
    this.#endYaml();
    if (this.#seen.all === 0 && !this.#versioned && !this.#bail) return;
    for (let depth = this.#levels.length - 2; depth >= 0; depth--) {
      if (this.#levels[depth + 1]?.length) this.#addPoint(this.#newPoint(this.#subtests[depth] ?? ''), depth);
    }
    const broken = this.#bail ?? this.#whyIncomplete();
    const account = this.#open();
    if (broken && this.#seen.all > 0) account.close();
    account.doubtful = !this.#versioned && this.#plan === undefined;
    const points = this.#levels[0] ?? [];
    enterStream({ points, dialect: this.#dialect, closing: this.#comments, broken }, account, this.#site);
  }

  #open(): RunnerResults {
    this.#account ??= this.#site.open('tap');
    return this.#account;
  }

  #isComplete(): boolean {
    return this.#plan !== undefined && this.#seen.top >= this.#plan && (this.#plan > 0 || this.#versioned);
  }

  #whyIncomplete(): string | undefined {
    if (this.#isComplete() || (this.#plan === undefined && !this.#versioned)) return undefined;
    const reached = this.#plan === undefined ? `${this.#seen.top}, with no plan` : `${this.#seen.top} of ${this.#plan}`;
    return `The tests stopped after ${reached}.\n${crashFault(this.#other, this.#site, undefined).message}`;
  }

  #comment(text: string, depth: number): void {
    if (text.startsWith('Subtest: ')) this.#subtests[depth] = unescaped(text.slice('Subtest: '.length));
    else if (text.startsWith('duration_ms ') && this.#versioned) this.#dialect = 'node:test';
    else {
      keep(this.#comments, unescaped(text));
      const after = this.#last && !this.#last.ok && this.#dialect === 'tap' ? this.#last.after : undefined;
      if (after && after.length < MOST_COMMENTS && this.#seen.failed <= MOST_FINDINGS) after.push(text.slice(0, 500));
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
    const telling = this.#dialect === 'tape' || (not && this.#seen.failed <= MOST_FINDINGS);
    point.before = telling ? this.#comments : this.#comments.filter((line) => line.startsWith('Error: ')).slice(0, 3);
    this.#last = point;
    this.#comments = [];
    this.#other = [];
    if (this.#seen.all <= MOST_TESTS || (not && this.#seen.failed <= MOST_TESTS)) this.#addPoint(point, depth);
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
    const fields = fieldsOf(this.#yaml.block.lines);
    this.#yaml = undefined;
    if (fields.duration_ms && this.#subtests.length > 0) this.#dialect = 'node:test';
    const detailed = !this.#last.ok && this.#seen.failed <= 2 * MOST_FINDINGS;
    const marks = Object.entries(fields).filter(([key]) => /^(?:type|failureType|exitCode)$/.test(key));
    this.#last.fields = detailed ? fields : Object.fromEntries(marks);
  }
}

function keep(lines: string[], line: string): void {
  lines.push(line.slice(0, 1000));
  if (lines.length > MOST_COMMENTS) lines.shift();
}

function unescaped(text: string): string {
  return text.replace(/\\([#\\])/g, '$1');
}
