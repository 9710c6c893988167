// Finds and writes the docstrings in Python source.

const STRING = String.raw`"""(?:\\[^]|[^\\])*?"""|'''(?:\\[^]|[^\\])*?'''|"(?:\\[^]|[^\\"\n])*"|'(?:\\[^]|[^\\'\n])*'`;
export const COMMENT_OR_STRING = new RegExp(`#.*|${STRING}`, 'g');
const HEADER_TOKEN = new RegExp(String.raw`#.*|${STRING}|[()[\]{}:]`, 'g');
const DOCSTRING = new RegExp(`^([rRuU]?)(${STRING})`);
const END_OF_STATEMENT = /^[ \t]*([#;\r\n]|$)/;
const LINES_WITHOUT_CODE = /^\uFEFF?(?:[ \t]*(?:#.*)?\r?\n)*/;

/** The body of a module, a class or a function. */
export interface Body {
  /** Where its first statement starts, with the space before it. */
  start: number;
  indent: string;
  /** It is on the line of its header, as in `def f(): pass`. */
  isInline: boolean;
  docstring?: Docstring;
}

interface Docstring {
  prefix: string;
  quotes: string;
  content: string;
  end: number;
}

export function bodyOfModule(text: string): Body {
  const start = LINES_WITHOUT_CODE.exec(text)?.[0].length ?? 0;
  return { start, indent: '', isInline: false, docstring: docstringAt(text, start) };
}

/** `at` is the start of the definition's line. Undefined if its header has no end. */
export function bodyOfDefinition(text: string, at: number): Body | undefined {
  const headerEnd = findHeaderEnd(text, at);
  if (headerEnd === undefined) return undefined;
  const start = headerEnd + (LINES_WITHOUT_CODE.exec(text.slice(headerEnd))?.[0].length ?? 0);
  const space = spaceAt(text, start);
  const isInline = start === headerEnd;
  const indent = isInline ? `${spaceAt(text, at)}    ` : space;
  return { start, indent, isInline, docstring: docstringAt(text, start + space.length) };
}

/** Adds `examples` to the docstring of `body`. They keep the kind of string that they had in the `former` body. */
export function withExamples(text: string, body: Body, examples: string, former: Body | undefined): string {
  const { start, indent, isInline, docstring } = body;
  const prefix = former?.docstring?.prefix ?? '';
  const quotes = former?.docstring?.quotes === "'''" ? "'''" : '"""';
  const prose = (docstring?.content ?? '').trimEnd();
  const fits = (docstring?.prefix === prefix && docstring.quotes === quotes) || !/\\|"""|'''/.test(prose);
  const written = `${indent}${prefix}${quotes}${fits ? prose : ''}\n\n${examples}${indent}${quotes}`;
  const rest = docstring ? text.slice(docstring.end) : `\n${indent}${text.slice(start).replace(/^[ \t]*/, '')}`;
  return `${text.slice(0, start)}${isInline ? '\n' : ''}${written}${rest}`;
}

/** The position after the first colon that is outside brackets, strings and comments. */
function findHeaderEnd(text: string, at: number): number | undefined {
  let depth = 0;
  for (const { 0: token, index } of text.slice(at).matchAll(HEADER_TOKEN)) {
    if (token === ':' && depth === 0) return at + index + 1;
    if ('([{'.includes(token)) depth++;
    if (')]}'.includes(token)) depth--;
  }
  return undefined;
}

function docstringAt(text: string, at: number): Docstring | undefined {
  const [whole, prefix = '', literal = ''] = DOCSTRING.exec(text.slice(at)) ?? [];
  if (!whole || !END_OF_STATEMENT.test(text.slice(at + whole.length))) return undefined;
  const quotes = /^("""|'''|.)/.exec(literal)?.[0] ?? '';
  return { prefix, quotes, content: literal.slice(quotes.length, -quotes.length), end: at + whole.length };
}

function spaceAt(text: string, at: number): string {
  return /^[ \t]*/.exec(text.slice(at))?.[0] ?? '';
}
