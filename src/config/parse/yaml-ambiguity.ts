// Finds values that are valid YAML, but that YAML probably reads differently from how the user meant them.
import { type Document, isPair, isScalar, isSeq, type Node, type Scalar, visit, type YAMLSeq } from 'yaml';

/** The keys of goals, loops and plans whose values are shell commands. */
const COMMAND_KEYS = [
  'check',
  'checks',
  'holdouts',
  'run',
  'setup',
  'start',
  'command',
  'lookup',
  'services',
  'ready',
  'stop',
];

/** The keys whose values are sentences, in which `#12` is more likely an issue than a comment. */
const PROSE_KEYS = ['text', 'constraints', 'guidance', 'approaches', 'description'];

const QUOTE_IT = 'Put the value in single quotes.';

/** The inside of a shell test, such as `-f x` or `$a = b`. */
const SHELL_TEST = /^(! )?(-[a-zA-Z] \S|\S+ (==?|!=|-(eq|ne|lt|le|gt|ge)) \S+$)/;

/** Formatters wrap long values at this column. */
const WRAP_COLUMN = 80;

interface Ambiguity {
  offset: number;
  message: string;
}

interface Context {
  source: string;
  isCommand: boolean;
  isProse: boolean;
  freeText: boolean;
}

export function findAmbiguity(document: Document, source: string, freeText: boolean): Ambiguity | undefined {
  let found: Ambiguity | undefined;
  visit(document, {
    Value(position, node, ancestors): symbol | undefined {
      const key = ancestors.findLast(isPair)?.key;
      if (position === 'key' || !isScalar(key)) return undefined;
      const isCommand = COMMAND_KEYS.includes(String(key.value));
      const isProse = PROSE_KEYS.includes(String(key.value));
      const misreading = describeMisreading(node, { source, isCommand, isProse, freeText });
      if (!misreading) return undefined;
      // An entry of a list is named by its own line, and any other value by the line of its key.
      const [offset = 0] = (position === 'value' ? key : node).range ?? [];
      const message = `YAML would ${misreading.effect} in "${key.value}". ${misreading.advice}`;
      found = { offset, message };
      return visit.BREAK;
    },
  });
  return found;
}

interface Misreading {
  /** What YAML would wrongly do with the value, to follow "YAML would". */
  effect: string;
  advice: string;
}

function describeMisreading(node: Node, context: Context): Misreading | undefined {
  const { source, isCommand, freeText } = context;
  if (isSeq(node) && isCommand && isShellTest(node, source))
    return { effect: 'read the shell’s [ … ] as a list, and not text,', advice: QUOTE_IT };
  if (!isScalar(node)) return undefined;
  // No one names an anchor like the `&>` or `&&` of a shell.
  const dropsAnchor = node.anchor !== undefined && (freeText || /^[>&]/.test(node.anchor));
  if (dropsAnchor || (freeText && node.tag !== undefined))
    return { effect: 'drop the leading ! or &', advice: QUOTE_IT };
  if (node.type !== 'PLAIN') return undefined;
  if (isCutByComment(node, context)) {
    const advice = 'Put the value in single quotes, or if that is a comment, give it its own line.';
    return { effect: 'drop all from the # on', advice };
  }
  if (isWronglyJoined(node, context)) {
    const advice = 'Write a command on one line. Put several commands in a list, or on the lines below a |.';
    return { effect: 'join the lines', advice: isCommand ? advice : 'Put them on the lines below a |.' };
  }
  if (isCommand && /^[“‘„]/.test(String(node.value)))
    return { effect: 'keep the curly quotes', advice: 'Use straight quotes.' };
  return undefined;
}

function isShellTest({ flow, items, range }: YAMLSeq, source: string): boolean {
  const [start = 0, end = 0] = range ?? [];
  const inside = /^\[ +(.*?) +\]$/.exec(source.slice(start, end))?.[1] ?? '';
  const [item, ...others] = items;
  return Boolean(flow) && isScalar(item) && item.type === 'PLAIN' && others.length === 0 && SHELL_TEST.test(inside);
}

function isCutByComment(node: Scalar, { source, isCommand, isProse, freeText }: Context): boolean {
  const [, end = 0] = node.range ?? [];
  const comment = /^[ \t]*#.*/.exec(source.slice(end))?.[0];
  if (comment === undefined) return false;
  if (!isCommand) return freeText || (isProse && /^ #\d+\b/.test(comment));
  // The shell would take the # for a comment too, unless it is inside quotes.
  const hasOpenQuote = /["']/.test(String(node.value ?? '').replace(/\\.|"(?:\\.|[^"\\])*"|'[^']*'/g, ''));
  return hasOpenQuote || (freeText && /^\s*#\S/.test(comment));
}

/** YAML joins the lines of an unquoted value with spaces. That is wrong if each line is a command of its own. */
function isWronglyJoined(node: Scalar, { source, isCommand, freeText }: Context): boolean {
  const [start = 0, end = 0] = node.range ?? [];
  const lineStart = source.lastIndexOf('\n', start - 1) + 1;
  const [first = '', ...rest] = source.slice(lineStart, end).split('\n');
  if (rest.length === 0) return false;
  if (freeText) return true;
  if (!isCommand) return false;
  // YAML keeps the backslash of a continued line, and the dash of a list entry that is indented too far.
  if (/\\\s*\n|\n\s*- /.test(source.slice(start, end))) return true;
  const beginsBelowKey = source.slice(lineStart, start).trim() === '';
  const isAligned = rest.every((line) => line.search(/\S/) === start - lineStart);
  return beginsBelowKey && isAligned && rest.some((line, at) => looksLikeTwoCommands(rest[at - 1] ?? first, line));
}

/** Whether the first line is short and complete, so that the second is unlikely to continue it. */
function looksLikeTwoCommands(first: string, second: string): boolean {
  const above = first.trimEnd();
  const [word = ''] = second.trim().split(/\s/);
  const isContinuation = word === '' || /([&|;]|\s(do|then))$/.test(above) || /^[-&|;<>]/.test(word);
  const wasWrapped = `${above} ${word}`.length > WRAP_COLUMN;
  return !isContinuation && !wasWrapped;
}
