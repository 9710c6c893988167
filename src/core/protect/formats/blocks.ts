// For mixed files that pawl does not parse as data. Such a file is cut into blocks of text, and some blocks are
// protected.
import type { Restoration } from './types.ts';

/** A part of a file. Only protected blocks have a key. */
export interface TextBlock {
  text: string;
  key?: string;
}

export type Splitter = (text: string) => TextBlock[];

/**
 * Replaces each protected block of `after` with the block of `before` that has the same key. New protected blocks are
 * dropped.
 */
export function restoreBlocks(before: TextBlock[], after: TextBlock[]): Restoration | undefined {
  const textOf = (blocks: TextBlock[], key: string): string =>
    blocks.flatMap((block) => (block.key === key ? [block.text] : [])).join('');
  const all = new Set([...before, ...after].flatMap(({ key }) => (key === undefined ? [] : [key])));
  const keys = [...all].filter((key) => textOf(before, key).trim() !== textOf(after, key).trim());
  if (keys.length === 0) return undefined;
  const unplaced = new Set(keys);
  const kept = after.map(({ key, text }) => {
    if (key === undefined || !keys.includes(key)) return text;
    return unplaced.delete(key) ? textOf(before, key) : '';
  });
  return { keys, text: [...kept, ...[...unplaced].map((key) => `\n${textOf(before, key)}`)].join('') };
}

/**
 * Cuts `text` at the matches of `pattern`. A match is protected if `keyOf` gives it a key. The pattern is matched
 * against `outline`, which must be as long as `text`.
 */
export function splitBy(
  text: string,
  pattern: RegExp,
  keyOf: (match: RegExpExecArray) => string | undefined,
  outline = text,
): TextBlock[] {
  const blocks: TextBlock[] = [];
  let at = 0;
  for (const match of outline.matchAll(pattern)) {
    const end = match.index + match[0].length;
    blocks.push({ text: text.slice(at, match.index) }, { text: text.slice(match.index, end), key: keyOf(match) });
    at = end;
  }
  return [...blocks, { text: text.slice(at) }];
}

/** A header in brackets, and the lines up to the next header. */
const SECTION = /^\[+([^\]\n]+)\].*\n?(?:(?!\[).*\r?\n|(?!\[).+$)*/gm;

export function splitIni(text: string): TextBlock[] {
  return splitBy(text, SECTION, ([, section = '']) =>
    /^(tool:pytest|flake8|mypy|coverage:|pylint|tox)/.test(section) ? `[${section}]` : undefined,
  );
}

/** The tables whose header `protects` accepts are protected. */
export function splitToml(text: string, protects: (header: string) => boolean): TextBlock[] {
  return splitBy(text, SECTION, ([, header = '']) => (protects(header.trim()) ? header.trim() : undefined));
}

export function splitPom(text: string): TextBlock[] {
  const pattern = /<plugin>[\s\S]*?<\/plugin>|<(skipTests|skipITs|test|maven\.test\.[\w.]+)>[^<]*<\/\1>/g;
  return splitBy(
    text,
    pattern,
    ([block, property]) => property ?? /<artifactId>(maven-(?:surefire|failsafe)-plugin)</.exec(block)?.[1],
  );
}

export function splitGradle(text: string): TextBlock[] {
  const pattern =
    /^(?:test|tasks\.test|tasks\.(?:named|withType|getByName)\W+[Tt]est\b)(?:[^\n{]*\{[^\n}]*\n[\s\S]*?^\}|[ .].*)/gm;
  return splitBy(text, pattern, () => 'test');
}

const RUST_TEST = String.raw`^([ \t]*)#\[(?:cfg\((?:all\()?test\b.*?|(?:\w+::)?test(?:\(.*?\))?)\]\s*(?:#\[.*\]\s*)*(?:pub |async )*((?:mod|fn) \w+)[^{;\n]*(?:;|\{.*\}[ \t\r]*$|\{[\s\S]*?^\1\})`;
const RUST_EXAMPLE = String.raw`^[ \t]*//[/!] ?${'```'}.*\r?\n(?:[ \t]*//[/!].*\r?\n)*?[ \t]*//[/!] ?${'```'}(?=(?:[^{;]*?\b(?:fn|struct|enum|trait) (\w+))?)`;

const RUST_COMMENT_OR_LITERAL =
  /\/\/.*|\/\*[\s\S]*?\*\/|\b[bc]?r(#*)"[\s\S]*?"\1|"[^"\\]*(?:\\[\s\S][^"\\]*)*"|'(?:[^'\\]|\\.)'/g;

/** Replaces literals and block comments with spaces, so that a brace inside them does not close a block. */
function blankRustLiterals(text: string): string {
  return text.replace(RUST_COMMENT_OR_LITERAL, (part) => (part.startsWith('//') ? part : ' '.repeat(part.length)));
}

/**
 * Rust keeps tests in source files: in test items and in documentation examples. An item is taken to end at the brace
 * with the item's own indentation, as rustfmt writes it.
 */
export function splitRust(text: string): TextBlock[] {
  const pattern = new RegExp(`${RUST_TEST}|${RUST_EXAMPLE}`, 'gm');
  return splitBy(
    text,
    pattern,
    ([, , item, documented]) => item ?? `the examples of ${documented ?? 'the module'}`,
    blankRustLiterals(text),
  );
}

/** `code` with the test items of `tests` in place of its own. Documentation examples stay as they are. */
export function withRustTestsOf(tests: string, code: string): string {
  const items = (text: string): TextBlock[] =>
    splitRust(text).map((block) => (block.key?.startsWith('the examples') ? { text: block.text } : block));
  return restoreBlocks(items(tests), items(code))?.text ?? code;
}
