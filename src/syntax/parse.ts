// Parses source files with tree-sitter. The parser and each grammar are loaded when a file first needs them.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type { Language, Parser, TreeCursor } from 'web-tree-sitter';
import type { SourceText } from '../core/source/mutations.ts';
import type { ParsedFile, ParsedLanguage, SyntaxNode } from '../core/source/syntax.ts';

/** Larger files are nearly always generated, and are not parsed. */
export const PARSED_CHARACTERS = 1_000_000;
const PARSE_MS = 10_000;
const PUNCTUATION = /^[()[\]{},;:'"`]$/;

/** The build copies these grammars to dist/grammars. */
export const GRAMMARS: readonly { name: string; files: RegExp; language: ParsedLanguage }[] = [
  { name: 'javascript', files: /\.[cm]?jsx?$/, language: 'js' },
  { name: 'typescript', files: /\.[cm]?ts$/, language: 'js' },
  { name: 'tsx', files: /\.tsx$/, language: 'js' },
  { name: 'python', files: /\.py$/, language: 'python' },
  { name: 'go', files: /\.go$/, language: 'go' },
  { name: 'rust', files: /\.rs$/, language: 'rust' },
];

const parsers = new Map<string, Promise<Parser>>();
let library: Promise<typeof import('web-tree-sitter')> | undefined;

export function canParse(file: string): boolean {
  return GRAMMARS.some(({ files }) => files.test(file));
}

/** Undefined for another language, or a file that is too large. Syntax errors are skipped, and the rest is parsed. */
export async function parseSource(
  { file, text }: SourceText,
  grammarFolder: string = '#dist/grammars',
): Promise<ParsedFile | undefined> {
  const grammar = GRAMMARS.find(({ files }) => files.test(file));
  if (!grammar || text.length > PARSED_CHARACTERS) return undefined;
  const parser = await parserFor(path.posix.join(grammarFolder, `tree-sitter-${grammar.name}.wasm`));
  const deadline = performance.now() + PARSE_MS;
  parser.reset();
  const tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
  if (!tree) return undefined;
  const cursor = tree.walk();
  try {
    return { path: file, language: grammar.language, text, nodes: copyNodes(cursor, text) };
  } finally {
    cursor.delete();
    tree.delete();
  }
}

function parserFor(grammarFile: string): Promise<Parser> {
  const parser = parsers.get(grammarFile) ?? createParser(grammarFile);
  parsers.set(grammarFile, parser);
  return parser;
}

async function createParser(grammarFile: string): Promise<Parser> {
  library ??= import('web-tree-sitter').then(async (loaded) => {
    await loaded.Parser.init();
    return loaded;
  });
  const treeSitter = await library;
  const file = createRequire(import.meta.url).resolve(grammarFile);
  const language: Language = await treeSitter.Language.load(fs.readFileSync(file));
  return new treeSitter.Parser().setLanguage(language);
}

/** Copies the tree out of the parser's memory. It uses no recursion, because a tree can be very deep. */
function copyNodes(cursor: TreeCursor, text: string): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  let parent: SyntaxNode | undefined;
  for (;;) {
    const node = copyNode(cursor, text, parent);
    if (node) nodes.push(node);
    if (node && cursor.gotoFirstChild()) {
      parent = node;
      continue;
    }
    while (!cursor.gotoNextSibling()) {
      if (!cursor.gotoParent()) return nodes;
      parent = parent?.parent;
    }
  }
}

/** Adds the cursor's node to `parent`. Undefined for a comment, a keyword or an operator. */
function copyNode(cursor: TreeCursor, text: string, parent: SyntaxNode | undefined): SyntaxNode | undefined {
  const type = cursor.nodeType;
  if (!cursor.nodeIsNamed) {
    if (!PUNCTUATION.test(type)) parent?.tokens.push(type);
    return undefined;
  }
  if (type.endsWith('comment')) return undefined;
  const start = cursor.startIndex;
  const node: SyntaxNode = {
    type,
    field: cursor.currentFieldName ?? undefined,
    text: text.slice(start, cursor.endIndex),
    start,
    line: cursor.startPosition.row + 1,
    tokens: [],
    parent,
    children: [],
  };
  parent?.children.push(node);
  return node;
}
