// A parsed source file as plain data, and the questions that read the same in every grammar. `src/syntax/` parses.

export type ParsedLanguage = 'js' | 'python' | 'go' | 'rust';

/** A named node of a tree-sitter grammar. Comments are left out. */
export interface SyntaxNode {
  type: string;
  /** The node's role in its parent, such as `condition` or `body`. */
  field?: string;
  text: string;
  /** The offset in the file's text. */
  start: number;
  line: number;
  /** The node's own keywords and operators, without brackets and separators. */
  tokens: string[];
  parent?: SyntaxNode;
  children: SyntaxNode[];
}

export interface ParsedFile {
  path: string;
  language: ParsedLanguage;
  text: string;
  /** Every node, parents before their children. */
  nodes: SyntaxNode[];
}

export interface Call {
  node: SyntaxNode;
  /** What is called, without white space. */
  callee: string;
  args: SyntaxNode[];
}

export interface Assignment {
  node: SyntaxNode;
  target: SyntaxNode;
  value: SyntaxNode;
}

const CALL = /^(call_expression|call|new_expression|macro_invocation)$/;
const ASSIGNMENT =
  /^(assignment(_expression|_statement)?|variable_declarator|short_var_declaration|let_declaration|(const|var)_spec|(const|static)_item)$/;
const FUNCTION =
  /^(arrow_function|(generator_)?function_(expression|declaration|definition|item)|generator_function|method_(definition|declaration)|lambda|func_literal|closure_expression)$/;
const BLOCK = /^(statement_block|block|statement_list|else_clause)$/;
const WRAPPER = /^(parenthesized_expression|expression_statement|expression_list|literal_element|await_expression)$/;
/** Longer text is no name, and is not worth matching. */
const NAME_LENGTH = 300;

export function child(node: SyntaxNode | undefined, ...fields: string[]): SyntaxNode | undefined {
  return node?.children.find(({ field }) => field !== undefined && fields.includes(field));
}

/** The node and everything below it. The search does not go below a node for which `stop` is true. */
export function within(node: SyntaxNode, stop?: (inner: SyntaxNode) => boolean): SyntaxNode[] {
  const found: SyntaxNode[] = [];
  const pending = [node];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (next !== node && stop?.(next)) continue;
    found.push(next);
    for (const inner of next.children.toReversed()) pending.push(inner);
  }
  return found;
}

export function ancestors(node: SyntaxNode): SyntaxNode[] {
  const found: SyntaxNode[] = [];
  for (let next = node.parent; next; next = next.parent) found.push(next);
  return found;
}

/** Looks through parentheses and other nodes that only hold one expression. */
export function unwrap(node: SyntaxNode): SyntaxNode {
  let inner = node;
  while (WRAPPER.test(inner.type) && inner.children.length === 1) inner = inner.children[0] as SyntaxNode;
  return inner;
}

/** A node's text as a name: `a?.b`, `(a as T).b` and `a['b']` all give `a.b`. */
export function nameOf(node: SyntaxNode | undefined): string {
  return (node?.text ?? '')
    .slice(-NAME_LENGTH)
    .replace(/\(([\w.]+) as [^()]+\)/g, '$1')
    .replace(/\s+/g, '')
    .replaceAll('?.', '.')
    .replace(/\.?\[['"](\w+)['"]\]/g, '.$1');
}

export function asCall(node: SyntaxNode): Call | undefined {
  if (!CALL.test(node.type)) return undefined;
  const list = child(node, 'arguments') ?? node.children.find(({ type }) => type === 'token_tree');
  return { node, callee: nameOf(child(node, 'function', 'constructor', 'macro')), args: list?.children ?? [] };
}

export function callsIn(nodes: readonly SyntaxNode[]): Call[] {
  return nodes.flatMap((node) => asCall(node) ?? []);
}

/** Declarations with a value count as assignments. */
export function assignmentsIn(nodes: readonly SyntaxNode[]): Assignment[] {
  return nodes.flatMap((node) => {
    const target = ASSIGNMENT.test(node.type) ? child(node, 'left', 'name', 'pattern') : undefined;
    const value = target && child(node, 'right', 'value');
    return target && value ? { node, target: unwrap(target), value: unwrap(value) } : [];
  });
}

export function isFunction({ type }: SyntaxNode): boolean {
  return FUNCTION.test(type);
}

/** A function's own name, or the last part of the name that it is assigned to. */
export function functionName(node: SyntaxNode): string {
  const name = child(node, 'name') ?? child(node.parent, 'left', 'name', 'key');
  return nameOf(name).split('.').at(-1) ?? '';
}

/** The statements of a block, without a docstring. Any other node is its own only statement. */
export function statementsOf(node: SyntaxNode | undefined): SyntaxNode[] {
  if (!node) return [];
  if (!BLOCK.test(node.type)) return [unwrap(node)];
  const isDocstring = (inner: SyntaxNode): boolean =>
    inner.type === 'expression_statement' && unwrap(inner).type === 'string' && node.children.length > 1;
  return node.children.filter((inner) => !isDocstring(inner)).flatMap(statementsOf);
}

export function isReturn({ type }: SyntaxNode): boolean {
  return type === 'return_statement' || type === 'return_expression';
}

/** What a statement returns, or the statement itself, which is the result in Rust and in an arrow function. */
export function resultOf(statement: SyntaxNode): SyntaxNode {
  const [value] = isReturn(statement) ? statement.children : [];
  return value ? unwrap(value) : statement;
}

/** Text that is equal for two pieces of code if only their layout, comments and quotes differ. */
export function shapeOf(node: SyntaxNode, skip?: (inner: SyntaxNode) => boolean): string {
  const isNoise = ({ type }: SyntaxNode): boolean =>
    /^(parenthesized_expression|formal_parameters|string_start|string_end|empty_statement)$/.test(type);
  return within(node, skip)
    .filter((inner) => !isNoise(inner))
    .map(({ type, tokens, text, children }) => {
      if (children.length === 0) return /^[\s[\](){}'"]*$/.test(text) ? type : text;
      const size = children.filter((inner) => !isNoise(inner) && !skip?.(inner)).length;
      return `${type}${tokens.join('')}${BLOCK.test(type) ? size : ''}`;
    })
    .join(' ');
}
