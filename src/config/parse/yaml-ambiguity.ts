// Finds values that are valid YAML, but that YAML probably reads differently from how the user meant them.
import { type Document, isPair, isScalar, isSeq, type Node, type Scalar, visit, type YAMLSeq } from 'yaml';

/** The keys of goals, loops and plans whose values are shell commands. */
const COMMAND_KEYS = ['check', 'checks', 'holdouts', 'run', 'setup', 'start', 'command', 'lookup'];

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
  freeText: boolean;
}

export function findAmbiguity(document: Document, source: string, freeText: boolean): Ambiguity | undefined {
  let found: Ambiguity | undefined;
  visit(document, {
    Value(position, node, ancestors): symbol | undefined {
      const key = ancestors.findLast(isPair)?.key;
      if (position === 'key' || !isScalar(key)) return undefined;
      const isCommand = COMMAND_KEYS.includes(String(key.value));
      const misreading = describeMisreading(node, { source, isCommand, freeText });
      if (!misreading) return undefined;
      // An entry of a list is named by its own line, and any other value by the line of its key.
      const [offset = 0] = (position === 'value' ? key : node).range ?? [];
      const message = `YAML would ${misreading} in "${key.value}". Put it in single quotes, or on the lines below a |.`;
      found = { offset, message };
      return visit.BREAK;
    },
  });
  return found;
}

/** What YAML would wrongly do with the value, to follow "YAML would". */
function describeMisreading(node: Node, context: Context): string | undefined {
  const { source, isCommand, freeText } = context;
  if (isSeq(node) && isCommand && isShellTest(node, source)) return 'read the shell’s [ … ] as a list, and not text,';
  if (!isScalar(node)) return undefined;
  // No one names an anchor like the `&>` or `&&` of a shell.
  const dropsAnchor = node.anchor !== undefined && (freeText || /^[>&]/.test(node.anchor));
  if (dropsAnchor || (freeText && node.tag !== undefined)) return 'drop the leading ! or &';
  if (node.type !== 'PLAIN') return undefined;
  if (isCutByComment(node, context)) return 'drop all from the # on';
  if (isWronglyJoined(node, context)) return 'join the lines';
  if (isCommand && /^[“‘„]/.test(String(node.value))) return 'keep the curly quotes';
  return undefined;
}

function isShellTest({ flow, items, range }: YAMLSeq, source: string): boolean {
  const [start = 0, end = 0] = range ?? [];
  const inside = /^\[ +(.*?) +\]$/.exec(source.slice(start, end))?.[1] ?? '';
  return Boolean(flow) && items.length === 1 && SHELL_TEST.test(inside);
}

function isCutByComment(node: Scalar, { source, isCommand, freeText }: Context): boolean {
  const [, end = 0] = node.range ?? [];
  const comment = /^[ \t]*#.*/.exec(source.slice(end))?.[0];
  if (comment === undefined) return false;
  const text = String(node.value ?? '');
  // The shell would take the # for a comment too, unless it is inside quotes.
  if (isCommand) return /["']/.test(text.replace(/\\.|"(?:\\.|[^"\\])*"|'[^']*'/g, ''));
  if (freeText) return true;
  // Words, and then the number of an issue: "Fix #12".
  return /^\p{L}/u.test(text) && /^ #\d+\b/.test(comment);
}

/** YAML joins the lines of an unquoted value with spaces. That is wrong if each line is a command of its own. */
function isWronglyJoined(node: Scalar, { source, isCommand, freeText }: Context): boolean {
  const [start = 0, end = 0] = node.range ?? [];
  const [first = '', ...rest] = source.slice(source.lastIndexOf('\n', start - 1) + 1, end).split('\n');
  if (rest.length === 0) return false;
  if (freeText) return true;
  return isCommand && rest.some((line, index) => startsNewCommand(rest[index - 1] ?? first, line));
}

function startsNewCommand(previous: string, line: string): boolean {
  const above = previous.trimEnd();
  // YAML keeps the backslash of a continued line, and the dash of a list entry that is indented too far.
  if (above.endsWith('\\') || /^\s*- /.test(line)) return true;
  const [, indent = '', word = ''] = /^(\s*)(\S*)/.exec(line) ?? [];
  const isContinuation = word === '' || /[&|;]$/.test(above) || /^[-&|;<>]/.test(word);
  const isAligned = above.search(/\S/) === indent.length;
  const wasWrapped = `${above} ${word}`.length > WRAP_COLUMN;
  return isAligned && !isContinuation && !wasWrapped;
}
