import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  Scalar,
  visit,
} from 'yaml';
import { errorMessage, InputError } from '../../core/shared/errors.ts';
import { readTextFile } from '../parse/text-file.ts';
import { byKey, type KeyPath, type Locate, validate, validateAs } from '../parse/validate.ts';
import type { Value } from '../parse/values.ts';
import { goalSchema, type Layer } from './schema.ts';

const HINTS: Record<string, string> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  DUPLICATE_KEY: 'Give each key once, with a list for several values.',
  MULTIPLE_DOCS: 'Remove the second "---".',
  BAD_INDENT: 'Line it up with the entries beside it.',
};

export interface KeyedFile<Keys> {
  keys: Keys;
  /** Names a key by its file and line. */
  locate: Locate;
  /** The line on which the text begins. */
  textLine: number;
}

/** A Markdown file with the keys in front matter and the text below, or a YAML or JSON file of keys alone. */
export function readKeyedFile<Keys extends object>(
  file: string,
  shownAs: string,
  schema: Value<Keys>,
): KeyedFile<Keys> {
  return parseKeyedText(readTextFile(file, shownAs), file, shownAs, schema);
}

/** The name of the `file` says which of the two it is. */
export function parseKeyedText<Keys extends object>(
  source: string,
  file: string,
  shownAs: string,
  schema: Value<Keys>,
): KeyedFile<Keys> {
  if (/\.(ya?ml|json)$/i.test(file))
    return { ...readKeys(source.replace(/\n-{3}\s*$/, ''), shownAs, schema), textLine: 1 };
  const lines = source.split('\n');
  const opens = lines.findIndex((line) => line.trim() !== '');
  const hasKeys = /^\s*-{3,}\s*$/.test(lines[opens] ?? '');
  const closes = hasKeys ? lines.findIndex((line, at) => at > opens && /^(-{3,}|\.{3})\s*$/.test(line)) : -1;
  if (hasKeys && closes === -1) {
    throw new InputError(
      `${shownAs}:${opens + 1}: the front matter that opens here never closes. Add a line "---" after the last key.`,
    );
  }
  // Blank lines stand in for what is above, so that line numbers are the file's.
  const matter = hasKeys ? '\n'.repeat(opens + 1) + lines.slice(opens + 1, closes).join('\n') : '';
  const { keys, locate } = readKeys(matter, shownAs, schema);
  const textLine = lines.findIndex((line, at) => at > closes && line.trim() !== '') + 1;
  return { keys: withText(keys, lines.slice(closes + 1).join('\n'), shownAs), locate, textLine };
}

function withText<Keys extends object>(keys: Keys, body: string, shownAs: string): Keys {
  if (body.trim() === '') return keys;
  // Keys that are taken for prose would silently drop a budget or a scope.
  const stray =
    /^-{3,}\s*\n(?:[ \t#].*\n|\n)*(?:checks?|holdouts|budget|allow|deny|agent|verifier|on|source|level|description):/m.test(
      body,
    );
  if (stray && Object.keys(keys).length === 0) {
    throw new InputError(
      `${shownAs}: there is text above the front matter. Move the "---" block to the top of the file.`,
    );
  }
  return { ...keys, ...validate({ text: body }, () => `${shownAs}: the text`) };
}

function readKeys<Keys>(written: string, shownAs: string, schema: Value<Keys>): { keys: Keys; locate: Locate } {
  const lineCounter = new LineCounter();
  // Text copied from a web page has no-break spaces, which neither YAML nor a shell takes for spaces.
  const source = written.replaceAll('\u00a0', ' ');
  const document = parseDocument(source, { lineCounter, prettyErrors: false });
  const at = (offset: number): string => `${shownAs}:${lineCounter.linePos(offset).line}`;
  const [problem] = [...document.errors, ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
  if (problem) {
    const hint = HINTS[problem.code] ?? 'If a value has a colon or starts with a symbol, put it in quotes.';
    throw new InputError(`${at(problem.pos[0])}: this is not valid YAML (${problem.message}). ${hint}`);
  }
  const locate: Locate = (path) => `${at(offsetOf(document.contents, path))}: ${byKey(path)}`;
  return { keys: validateAs(schema, valuesAsWritten(document, source, shownAs), locate), locate };
}

/** YAML would make a number of `1.10`, an alias of `*.md` and a tag of the `!` in `! grep`. Here all are the text typed. */
function valuesAsWritten(document: Document, source: string, shownAs: string): unknown {
  const typed = ({ range }: Node): string => source.slice(range?.[0], range?.[1]).trim();
  const negated = ({ range }: Node): boolean =>
    Boolean(range) && /[\s[,]! +$/.test(source.slice(0, range?.[0]).slice(-20));
  visit(document, {
    Value(_, node): Scalar | undefined {
      if (negated(node)) return new Scalar(`! ${typed(node)}`);
      if (isScalar(node) && node.value !== null && typeof node.value !== 'string') node.value = node.source;
      return undefined;
    },
    Alias: (_, node) =>
      node.resolve(document) ? undefined : Object.assign(new Scalar(`*${node.source}`), { range: node.range }),
  });
  try {
    return document.toJS();
  } catch (error) {
    throw new InputError(`${shownAs}: this is not valid YAML (${errorMessage(error)}).`);
  }
}

/** Where the key or item at `path` begins, or the nearest one above it. */
function offsetOf(node: unknown, [key, ...rest]: KeyPath, above = 0): number {
  const startOf = (found: unknown): number => (isNode(found) ? (found.range?.[0] ?? above) : above);
  if (isMap(node)) {
    const pair = node.items.find((item) => isScalar(item.key) && item.key.value === key);
    return pair ? offsetOf(pair.value, rest, startOf(pair.key)) : above;
  }
  const item = isSeq(node) && typeof key === 'number' ? node.items[key] : undefined;
  return item ? offsetOf(item, rest, startOf(item)) : above;
}

export function readGoalFile(file: string, shownAs: string): Layer {
  return readKeyedFile(file, shownAs, goalSchema).keys;
}
