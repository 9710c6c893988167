// Just enough of each language to tell its code from its strings and comments.

export type Language = 'js' | 'python' | 'ruby' | 'rust' | 'go' | 'c' | 'shell';

const EXTENSIONS: readonly (readonly [RegExp, Language])[] = [
  [/\.[cm]?[jt]sx?$/, 'js'],
  [/\.py$/, 'python'],
  [/\.rb$/, 'ruby'],
  [/\.rs$/, 'rust'],
  [/\.go$/, 'go'],
  [/\.(c|cc|cpp|java|kt|scala|cs|swift|dart|php)$/, 'c'],
  [/\.(ba)?sh$/, 'shell'],
];

const SLASHES = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/;
const HASH = /(?<![${])#.*/;
const QUOTED = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/;
const TRIPLE = /"""[\s\S]*?"""|'''[\s\S]*?'''/;
const TEMPLATE = /`(?:\\[\s\S]|[^`\\])*`/;
const PATTERN = /(?<=(?:[=(,:;!&|?[>]|return)\s{0,40})\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+\//;

const NOT_CODE: Record<Language, readonly RegExp[]> = {
  js: [SLASHES, QUOTED, TEMPLATE, PATTERN],
  python: [HASH, TRIPLE, QUOTED],
  ruby: [HASH, QUOTED, PATTERN],
  // Rust keeps its tests at the end of the file that they test.
  rust: [SLASHES, /#\[(?:cfg\(test\)|test)\][\s\S]*/, /r#+"[\s\S]*?"#+|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.|[^'\\])'/],
  go: [SLASHES, QUOTED, /`[^`]*`/],
  c: [SLASHES, TRIPLE, QUOTED],
  shell: [HASH, /'[^']*'/],
};

export function languageOf(file: string): Language | undefined {
  return EXTENSIONS.find(([pattern]) => pattern.test(file))?.[1];
}

/**
 * Replaces each character of a comment with a space, and each character of a string with a quote. Positions are kept.
 */
export function maskNonCode(text: string, language: Language): string {
  const notCode = new RegExp(NOT_CODE[language].map(({ source }) => source).join('|'), 'g');
  return text.replace(notCode, (found) => found.replace(/[^\r\n]/g, /^(\/[/*]|#)/.test(found) ? ' ' : '"'));
}
