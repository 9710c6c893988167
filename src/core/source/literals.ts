import { type SyntaxNode, unwrap, within } from './syntax.ts';

const NUMBER = /^(number|integer|float|(int|integer|float)_literal)$/;
const STRING = /^(string|template_string|((interpreted|raw)_)?string_literal|char_literal|rune_literal)$/;
const KEYWORD = /^(true|false|boolean_literal|null|undefined|none|nil)$/;
/** Nodes that make a constant out of constants. */
const CONTAINER =
  /^(array|object|pair|property_identifier|list|tuple|set|dictionary|expression_list|parenthesized_expression|unary_(expression|operator)|negative_literal|(array|tuple)_expression|tuple_pattern|(case|match)_pattern|literal_(value|element)|keyed_element|computed_property_name)$/;
/** Calls that only wrap a value, such as Rust's `Some(5)` and `"a".to_string()`. */
const CONVERSION = /^(Some|Ok|String::from|vec|Promise\.resolve|Decimal)[!(]|^"[^"]*"\.(to_string|to_owned|into)\(\)$/;

/** A number's digits without its sign, a string's text after a `"`, or a keyword such as `true` in lower case. */
export function literalValue(node: SyntaxNode): string | undefined {
  const { type, text, children } = node;
  if (NUMBER.test(type)) return String(Number(text.replace(/_|(?<=\d)(n|[iuf](\d+|size))$/g, '')));
  if (KEYWORD.test(type)) return text.toLowerCase();
  if (!STRING.test(type) || children.some((part) => /interpolation|substitution/.test(part.type))) return undefined;
  return `"${text.replace(/^[a-z]*#*('''|"""|['"`])([\s\S]*)\1#*$/i, '$2')}`;
}

/** The text of a string literal. */
export function stringValue(node: SyntaxNode): string | undefined {
  const value = literalValue(node);
  return value?.startsWith('"') ? value.slice(1) : undefined;
}

export function literalsIn(node: SyntaxNode): string[] {
  return within(node).flatMap((inner) => literalValue(inner) ?? []);
}

export function stringsIn(node: SyntaxNode): string[] {
  return within(node).flatMap((inner) => stringValue(inner) ?? []);
}

/** Whether the expression is made of literals alone. */
export function isConstant(expression: SyntaxNode): boolean {
  const node = unwrap(expression);
  if (literalValue(node) !== undefined) return true;
  if (CONVERSION.test(node.text)) {
    const names = within(node).filter(({ type }) => type === 'identifier');
    return names.every(({ text }) => /^(Some|Ok|String|from|vec|Promise|Decimal)$/.test(text));
  }
  const isLiteral = (inner: SyntaxNode): boolean => literalValue(inner) !== undefined;
  return within(node, isLiteral).every(({ type }) => CONTAINER.test(type));
}

/** Values such as 0, 1, `true` and `""` are everywhere, so finding one in two places means nothing. */
export function isDistinctive(value: string): boolean {
  if (value.startsWith('"')) return value.length > 2;
  return Number.isFinite(Number(value)) && !['0', '1', '2'].includes(value);
}
