// The small faults that can be planted in one file.
import { type Language, languageOf, maskNonCode } from './languages.ts';

export interface SourceText {
  /** Relative to the repository's root. */
  file: string;
  text: string;
}

/** One line, changed. */
export interface Mutation {
  file: string;
  line: number;
  before: string;
  after: string;
  /** A lower rank is more certain to change what the code does. */
  rank: number;
}

interface Rule {
  pattern: RegExp;
  /** `found` is the match in the original line, where strings and comments are not masked. */
  change(found: string): string;
  rank: number;
  only?: readonly Language[];
}

const PAIRS: readonly (readonly [string, string])[] = [
  ['===', '!=='],
  ['==', '!='],
  ['<', '>='],
  ['>', '<='],
  ['&&', '||'],
  ['and', 'or'],
  ['true', 'false'],
  ['True', 'False'],
  ['+', '-'],
  ['+=', '-='],
  ['-eq', '-ne'],
  ['-lt', '-ge'],
  ['-gt', '-le'],
];
const OPPOSITES = new Map([...PAIRS, ...PAIRS.map(([one, other]) => [other, one] as const)]);
/** `*`, `/` and `%` have no opposite, and become `+`. */
const opposite = (found: string): string => OPPOSITES.get(found) ?? '+';
const next = (found: string): string => String(Number(found) + 1);

/** `<` and `>` need spaces around them, because without spaces they more often belong to a generic type or a tag. */
const RULES: readonly Rule[] = [
  { pattern: /(?<![=!<>])[=!]==?(?![=>~])|(?<=\S )[<>]=?(?= \S)/, change: opposite, rank: 0 },
  { pattern: /(?<=[\w)\]] )(?:[-+*/%]|[-+]=)(?= [\w(])/, change: opposite, rank: 0 },
  {
    pattern: /(?<=[\w)\]])(?<!\de|function|yield)[-+*](?=[\w(])(?![\w-]+=[^=])/,
    change: opposite,
    rank: 0,
    only: ['js', 'python', 'go'],
  },
  { pattern: /(?<=[\w)\]])[<>]=?(?=\d)/, change: opposite, rank: 0 },
  { pattern: /(?<=(?:\breturn|=>) )(?:true|false|True|False)\b/, change: opposite, rank: 0 },
  { pattern: /(?<=(?:\breturn|=>) -?)\d{1,9}(?![\w.])/, change: next, rank: 0 },
  { pattern: /(?<=[\w)\]"] )(?:&&|\|\|)(?= )/, change: opposite, rank: 1 },
  { pattern: /(?<= )(?:and|or)(?= )/, change: opposite, rank: 1, only: ['python'] },
  { pattern: /(?<=(?:\breturn|=>) f?)"{3}/, change: withLetter, rank: 1 },
  {
    pattern: /(?<=\breturn )(?!null\b|undefined\b)\w[^;{}]*(?<=[\w)\]])(?=;)/,
    change: () => 'null',
    rank: 2,
    only: ['js'],
  },
  {
    pattern: /(?<==.*=> )\w+[.(][^;{}]*\)(?=;)/,
    change: (found) => (isBalanced(found) ? 'null' : found),
    rank: 2,
    only: ['js'],
  },
  {
    pattern: /(?<=^\s*return )(?!None\b)\S.*(?<=[\w)\]"])(?=\s*$)/,
    change: (found) => (isBalanced(found) ? 'None' : found),
    rank: 2,
    only: ['python'],
  },
  { pattern: /(?<=\w :?= -?)\d{1,9}(?=(?:\.\d+)?;?\s*$)/, change: next, rank: 3 },
];

const SHELL_RULES: readonly Rule[] = [
  { pattern: /(?<= )-(?:eq|ne|lt|le|gt|ge)(?= )/, change: opposite, rank: 0 },
  { pattern: /(?<=\$\(\([^()]*\w ?)[-+*](?= ?[\w$])/, change: opposite, rank: 0 },
];

/** No test is expected to see a change in these: types, imports, logging, and the guard of a program's entry. */
const UNTESTED_LINE =
  /^\s*(?:(?:export )?(?:type|interface|declare|import|from|use|package|where|impl)\b|[#@]|(?:console|log|logger|logging)\.|<\/?[A-Za-z])|__name__|require\.main|import\.meta|TYPE_CHECKING/;
/** Guards are skipped: an inverted guard throws on good input, which even a test without assertions notices. */
const THROWS = /\b(?:throw|raise|panic|assert\w*)\b/;
const LONGEST_LINE = 300;

function withLetter(opening: string): string {
  return /^(["'`])[^"'`]/.test(opening) ? `${opening[0]}X${opening.slice(1)}` : opening;
}

function isBalanced(code: string): boolean {
  return code.split(/[([{]/).length === code.split(/[)\]}]/).length;
}

/** The faults that can be planted in a file, at most `perLine` for each line. */
export function findMutations({ file, text }: SourceText, perLine = 1): Mutation[] {
  const language = languageOf(file);
  if (!language) return [];
  const rules = language === 'shell' ? SHELL_RULES : RULES.filter(({ only }) => only?.includes(language) ?? true);
  const code = maskNonCode(text, language).split('\n');
  return text.split('\n').flatMap((before, at) => {
    const line = code[at] ?? '';
    const guards = THROWS.test(line) || (/\b(if|unless)\b.*[{:)]\s*$/.test(line) && THROWS.test(code[at + 1] ?? ''));
    if (line.length > LONGEST_LINE || UNTESTED_LINE.test(line) || guards) return [];
    const faults = rules.flatMap(({ pattern, change, rank }) => {
      const match = pattern.exec(line);
      if (!match) return [];
      const end = match.index + match[0].length;
      const after = before.slice(0, match.index) + change(before.slice(match.index, end)) + before.slice(end);
      return after === before ? [] : { file, line: at + 1, before, after, rank };
    });
    return faults.slice(0, perLine);
  });
}

/** A fault that adds a last line which no language can parse. */
export function syntaxFaultIn({ file, text }: SourceText): Mutation {
  return { file, line: text.split('\n').length + 1, before: '', after: ') planted fault ]\n', rank: 0 };
}

export function applyMutation(text: string, { line, after }: Mutation): string {
  return text
    .split('\n')
    .toSpliced(line - 1, 1, after)
    .join('\n');
}
