// The YAML reader for every file that users write: goals, loops, plans and .pawl/config.yaml.
//
// Commands and globs are full of YAML's own symbols. Where it is clear what the user meant, the value is the text as
// typed. Where it is not clear, the file is refused (see yaml-ambiguity.ts).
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
import type { KeyPath } from './validate.ts';
import { findAmbiguity } from './yaml-ambiguity.ts';

const HINTS: Record<string, string> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  DUPLICATE_KEY: 'Give each key once, with a list for several values.',
  MULTIPLE_DOCS: 'Remove the second "---".',
  BAD_INDENT: 'Line it up with the entries beside it.',
};

export interface YamlOptions {
  /** Names a line of the file, at the start of an error message. */
  nameLine(line: number): string;
  /**
   * Every value in the file is free text, as in a plan. So `null` is a word, and anything that YAML would drop from a
   * value, such as a comment after a title, may have been meant as part of the value.
   */
  freeText?: boolean;
}

export interface YamlFile {
  /** Tables, lists and strings. A key with no value has null. Validators convert the strings. */
  value: unknown;
  /** The line of the key or list item at `path`, or else of the nearest one above it. */
  lineOf(path: KeyPath): number;
}

export function readYaml(written: string, { nameLine, freeText = false }: YamlOptions): YamlFile {
  // Front matter that was pasted into a YAML file still has its closing dashes.
  const source = withOrdinarySpaces(written, freeText).replace(/\n-{3}\s*$/, '');
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, prettyErrors: false, logLevel: 'error' });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const errorAt = (offset: number, message: string): InputError =>
    new InputError(`${nameLine(lineAt(offset))}: ${message}`);

  const [problem] = [...document.errors, ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
  if (problem) {
    const fence = source.search(/^```/m);
    if (fence !== -1) throw errorAt(fence, 'this is a Markdown code fence, and not YAML. Remove the lines with ```.');
    const hint = HINTS[problem.code] ?? 'If a value has a colon or starts with a symbol, put it in quotes.';
    throw errorAt(problem.pos[0], `this is not valid YAML (${problem.message}). ${hint}`);
  }
  keepTextAsTyped(document, source, freeText);
  const ambiguity = findAmbiguity(document, source, freeText);
  if (ambiguity) throw errorAt(ambiguity.offset, ambiguity.message);
  try {
    return { value: document.toJS(), lineOf: (path) => lineAt(findOffset(document.contents, path)) };
  } catch (error) {
    throw errorAt(0, `this is not valid YAML (${errorMessage(error)}).`);
  }
}

/**
 * Text that is copied from a web page has no-break spaces, which neither YAML nor a shell takes for spaces. Free text
 * may have them on purpose, so there they are replaced only if one of them is in the indentation or after a key.
 */
function withOrdinarySpaces(text: string, freeText: boolean): string {
  if (freeText && !/^[ -]*(\w+:)?\u00a0/m.test(text)) return text;
  return text.replaceAll('\u00a0', ' ');
}

/** YAML would read `1.10` as a number, `*.md` as an alias, and the `!` of `! grep` as a tag. Here all three are text. */
function keepTextAsTyped(document: Document, source: string, freeText: boolean): void {
  const plainText = (text: string, { range }: Node): Scalar =>
    Object.assign(new Scalar(text), { range, type: Scalar.PLAIN });
  visit(document, {
    Value(_, node): Scalar | undefined {
      const [start = 0, end = 0] = node.range ?? [];
      const isNegated = /[\s[,]! +$/.test(source.slice(Math.max(0, start - 20), start));
      // The visitor is called again for a replacement, which has no `source`.
      const isReplacement = isScalar(node) && node.source === undefined;
      if (isNegated && !isReplacement) {
        const isPlain = isScalar(node) && node.type === Scalar.PLAIN;
        return plainText(`! ${isPlain ? node.source : source.slice(start, end).trim()}`, node);
      }
      if (!isScalar(node) || typeof node.value === 'string') return undefined;
      if (node.value !== null || freeText) node.value = node.source;
      return undefined;
    },
    Alias: (_, node) => (node.resolve(document) ? undefined : plainText(`*${node.source}`, node)),
  });
}

/** Where the key or list item at `path` begins. If there is none, the offset of the nearest one above it. */
function findOffset(node: unknown, [key, ...rest]: KeyPath, parentOffset = 0): number {
  const startOf = (child: unknown): number => (isNode(child) ? child.range?.[0] : undefined) ?? parentOffset;
  if (isMap(node)) {
    const pair = node.items.find((item) => isScalar(item.key) && item.key.value === key);
    return pair ? findOffset(pair.value, rest, startOf(pair.key)) : parentOffset;
  }
  const item = isSeq(node) && typeof key === 'number' ? node.items[key] : undefined;
  return item ? findOffset(item, rest, startOf(item)) : parentOffset;
}
