// Where the tests have which literals. An input and its expected value stand close together in a test.
import { isConstant, literalsIn, literalValue } from '../../source/literals.ts';
import { type Call, callsIn, type ParsedFile, type SyntaxNode, within } from '../../source/syntax.ts';
import { findTests } from '../../source/tests.ts';

const NEAR_LINES = 4;

export interface TestLiterals {
  /** Whether some test has all of these values within a few lines. */
  together(values: readonly string[]): boolean;
  /** Whether some test has all of these values on one line, as it has a list that it expects. */
  hasList(values: readonly string[]): boolean;
  /** Whether some test calls this function with constants, and has `expected` nearby. */
  expects(name: string, expected: readonly string[]): boolean;
}

export function indexTestLiterals(files: readonly ParsedFile[]): TestLiterals {
  const indexes = files.map(testCodeOf).map((nodes) => {
    const lines = new Map<string, number[]>();
    for (const node of nodes) {
      const value = literalValue(node);
      if (value === undefined) continue;
      if (!lines.has(value)) lines.set(value, []);
      lines.get(value)?.push(node.line);
    }
    const hasNear = (line: number, value: string): boolean =>
      lines.get(value)?.some((other) => Math.abs(other - line) <= NEAR_LINES) ?? false;
    const calls = [...callsIn(nodes), ...callsInMacros(nodes)].filter(
      ({ args }) => args.length > 0 && args.every(isConstant),
    );
    return { lines, hasNear, calls };
  });
  return {
    together: ([first = '', ...rest]) =>
      indexes.some(({ lines, hasNear }) =>
        lines.get(first)?.some((line) => rest.every((value) => hasNear(line, value))),
      ),
    hasList: ([first = '', ...rest]) =>
      indexes.some(({ lines }) =>
        lines.get(first)?.some((line) => rest.every((value) => lines.get(value)?.includes(line))),
      ),
    expects: (name, expected) =>
      indexes.some(({ calls, hasNear }) =>
        calls.some(({ node, callee }) => {
          const isEcho = expected.every((value) => literalsIn(node).includes(value));
          return callee.split('.').at(-1) === name && !isEcho && expected.every((value) => hasNear(node.line, value));
        }),
      ),
  };
}

/** In Rust, the rest of the file is the code under test. */
function testCodeOf(file: ParsedFile): SyntaxNode[] {
  return file.language === 'rust' ? findTests(file).flatMap(({ body }) => within(body)) : file.nodes;
}

/** The arguments of a Rust macro are not parsed. A call in them is a name with a group of tokens after it. */
function callsInMacros(nodes: readonly SyntaxNode[]): Call[] {
  return nodes.flatMap(({ type, children }) =>
    (type === 'token_tree' ? children : []).flatMap((node, at) => {
      const name = children[at - 1];
      return node.type === 'token_tree' && name?.type === 'identifier'
        ? { node, callee: name.text, args: node.children }
        : [];
    }),
  );
}
