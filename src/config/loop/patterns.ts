// The loop files that ship in patterns/, and fitting one to a project. Its comments and layout are kept.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { closest } from 'fastest-levenshtein';
import { type Document, parseDocument, visit } from 'yaml';
import { InputError } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';

export const FIRST_PATTERN = 'daily-triage';

/** What stands in a pattern for the project's own. */
const STANDS_FOR = { check: 'npm test', branch: 'main', url: 'https://example.com/' } as const;

export interface Pattern {
  name: string;
  description: string;
  text: string;
  /** The settings that it has a place for. */
  takes: (keyof Fitting)[];
  /** The loops that it hands work to. */
  companions: string[];
}

export interface Fitting {
  /** Without one, the loop has no checks until the user gives it some. */
  check?: string;
  agent?: string;
  branch?: string;
  /** It is written even into a pattern that names no branch, and would work from origin's default one. */
  pinsBranch?: boolean;
  url?: string;
  /** Text that the answer of `url` must hold. */
  contains?: string;
  slack?: string;
  /** Without an answer the key is left out, and the loop cannot be raised until the user decides. */
  sandbox?: boolean;
}

function split(text: string): [keys: Document, body: string] {
  const [, matter = '', body = ''] = /^---\n(.*?)\n---\n(.*)$/s.exec(text) ?? [];
  return [parseDocument(matter), body];
}

export function allPatterns(): Pattern[] {
  const folder = path.dirname(createRequire(import.meta.url).resolve(`#patterns/${FIRST_PATTERN}.md`));
  return fs.readdirSync(folder).map((file): Pattern => {
    const text = fs.readFileSync(path.join(folder, file), 'utf8');
    const keys = split(text)[0].toJS();
    const places = {
      check: keys.checks?.includes(STANDS_FOR.check),
      sandbox: keys.sandbox,
      url: keys.source?.http,
      contains: keys.source?.http,
      slack: /^# +- \{ slack:/m.test(text),
    };
    return {
      name: path.basename(file, '.md'),
      description: keys.description,
      text,
      takes: (Object.keys(places) as (keyof typeof places)[]).filter((key) => places[key]),
      companions: (keys.actions ?? []).flatMap((action: { 'hand-off'?: string }) => action['hand-off'] ?? []),
    };
  });
}

/** The pattern, and then its companions. */
export function patternsFor(name: string): Pattern[] {
  const all = allPatterns();
  const pattern = all.find((each) => each.name === name);
  if (pattern) return [pattern, ...all.filter((each) => pattern.companions.includes(each.name))];
  const guess = closest(
    name,
    all.map((each) => each.name),
  );
  throw new InputError(
    `There is no pattern "${oneLine(name, 80)}". Did you mean "${guess}"? To list them: pawl init --list`,
  );
}

export function fitted({ text, takes }: Pattern, fitting: Fitting): string {
  const [keys, body] = split(text);
  const { agent, sandbox, slack, check, contains, branch, pinsBranch } = fitting;
  const tied = keys.toJS().branches?.includes(STANDS_FOR.branch);
  if (!check && takes.includes('check')) keys.delete('checks');
  visit(keys, {
    Scalar(place, node): void {
      const [, not = '', value] = /^(!?)(.*)$/s.exec(String(node.value)) ?? [];
      const key = (Object.keys(STANDS_FOR) as (keyof typeof STANDS_FOR)[]).find((each) => STANDS_FOR[each] === value);
      if (place !== 'key' && key && fitting[key]) node.value = not + fitting[key];
    },
  });
  if (takes.includes('sandbox') && sandbox === undefined) keys.delete('sandbox');
  else if (takes.includes('sandbox')) keys.set('sandbox', sandbox);
  if (slack && takes.includes('slack')) keys.addIn(['source'], keys.createNode({ slack }, { flow: true }));
  if (contains && takes.includes('contains')) keys.setIn(['source', 'http', 0, 'contains'], contains);
  // A loop that may work on one branch alone must also find its work there.
  if (branch && (tied || pinsBranch)) keys.set('branch', branch);
  if (agent) keys.set('agent', agent);
  return `---\n${keys.toString({ lineWidth: 0 })}---\n${body}`;
}
