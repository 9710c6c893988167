import { parseSource } from '../../src/syntax/parse.ts';

/** Parses with the grammars in node_modules, so that no build is needed. */
export function parse(file, text) {
  return parseSource({ file, text }, '@vscode/tree-sitter-wasm/wasm');
}
