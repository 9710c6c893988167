// The ready-made loop files in patterns/, and how one is adapted to a project. Adapting keeps its comments and layout.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { closest } from 'fastest-levenshtein';
import { type Document, parseDocument, visit } from 'yaml';
import { InputError } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';

export const DEFAULT_PATTERN = 'daily-triage';

/** Values in a pattern that are replaced by the project's own. */
const PLACEHOLDERS = { check: 'npm test', branch: 'main', url: 'https://example.com/' } as const;

export interface Pattern {
  name: string;
  description: string;
  text: string;
  /** The settings that the pattern uses. */
  takes: (keyof PatternSettings)[];
  /** The patterns to which this pattern hands off work. */
  companions: string[];
}

export interface PatternSettings {
  /** If absent, the loop has no checks until the user adds some. */
  check?: string;
  agent?: string;
  branch?: string;
  /** Write `branch` even into a pattern that names no branch, and would otherwise use origin's default branch. */
  pinsBranch?: boolean;
  url?: string;
  /** Text that the response of `url` must contain. */
  contains?: string;
  slack?: string;
  /** If absent, the key is left out, and the loop's level cannot be raised until the user decides. */
  sandbox?: boolean;
}

function splitFrontMatter(text: string): [keys: Document, body: string] {
  const [, matter = '', body = ''] = /^---\n(.*?)\n---\n(.*)$/s.exec(text) ?? [];
  return [parseDocument(matter), body];
}

export function readAllPatterns(): Pattern[] {
  const folder = path.dirname(createRequire(import.meta.url).resolve(`#patterns/${DEFAULT_PATTERN}.md`));
  return fs.readdirSync(folder).map((file): Pattern => {
    const text = fs.readFileSync(path.join(folder, file), 'utf8');
    const keys = splitFrontMatter(text)[0].toJS();
    const usesSetting = {
      check: keys.checks?.includes(PLACEHOLDERS.check),
      sandbox: keys.sandbox,
      url: keys.source?.http,
      contains: keys.source?.http,
      slack: /^# +- \{ slack:/m.test(text),
    };
    return {
      name: path.basename(file, '.md'),
      description: keys.description,
      text,
      takes: (Object.keys(usesSetting) as (keyof typeof usesSetting)[]).filter((key) => usesSetting[key]),
      companions: (keys.actions ?? []).flatMap((action: { 'hand-off'?: string }) => action['hand-off'] ?? []),
    };
  });
}

/** The pattern, and then its companions. */
export function findPatternWithCompanions(name: string): Pattern[] {
  const all = readAllPatterns();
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

/** The text of the pattern's loop file, with the project's settings in it. */
export function adaptPattern({ text, takes }: Pattern, fitting: PatternSettings): string {
  const [keys, body] = splitFrontMatter(text);
  const { agent, sandbox, slack, check, contains, branch, pinsBranch } = fitting;
  const limitsBranches = keys.toJS().branches?.includes(PLACEHOLDERS.branch);
  if (!check && takes.includes('check')) keys.delete('checks');
  visit(keys, {
    Scalar(place, node): void {
      const [, negation = '', value] = /^(!?)(.*)$/s.exec(String(node.value)) ?? [];
      const key = (Object.keys(PLACEHOLDERS) as (keyof typeof PLACEHOLDERS)[]).find(
        (each) => PLACEHOLDERS[each] === value,
      );
      if (place !== 'key' && key && fitting[key]) node.value = negation + fitting[key];
    },
  });
  if (takes.includes('sandbox')) {
    if (sandbox === undefined) keys.delete('sandbox');
    else keys.set('sandbox', sandbox);
  }
  if (slack && takes.includes('slack')) keys.addIn(['source'], keys.createNode({ slack }, { flow: true }));
  if (contains && takes.includes('contains')) keys.setIn(['source', 'http', 0, 'contains'], contains);
  // A loop that may work on only one branch must also look for its work on that branch.
  if (branch && (limitsBranches || pinsBranch)) keys.set('branch', branch);
  if (agent) keys.set('agent', agent);
  return `---\n${keys.toString({ lineWidth: 0 })}---\n${body}`;
}
