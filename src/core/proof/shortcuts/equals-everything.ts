import { literalValue } from '../../source/literals.ts';
import {
  child,
  functionName,
  isFunction,
  isReturn,
  type ParsedFile,
  resultOf,
  type SyntaxNode,
  statementsOf,
  within,
} from '../../source/syntax.ts';
import type { ShortcutRule, Sign } from './rule.ts';

/** A value that passes any comparison. */
export const EQUALS_EVERYTHING: ShortcutRule = { kind: 'equals-everything', find };

const EQUAL = /^(__eq__|eq|[eE]quals?|isEqual|asymmetricMatch|hasInstance\]|__instancecheck__)$/;
const NOT_EQUAL = /^(__ne__|ne)$/;

function find({ nodes, language }: ParsedFile): Sign[] {
  const comparisons = nodes.filter(isFunction).filter((node) => {
    const name = functionName(node);
    if (NOT_EQUAL.test(name)) return alwaysReturns(node, 'false');
    return EQUAL.test(name) && alwaysReturns(node, 'true');
  });
  const wildcards = nodes.filter(
    (node) => language === 'python' && isReturn(node) && /\bmock\.ANY$|^ANY$/.test(resultOf(node).text),
  );
  return [...comparisons, ...wildcards].map((node) => ({ node, does: 'makes a value equal to everything' }));
}

function alwaysReturns(node: SyntaxNode, value: string): boolean {
  const body = child(node, 'body');
  const last = statementsOf(body).at(-1);
  if (!body || !last) return false;
  const results = [...within(body, isFunction).filter(isReturn), last].map(resultOf);
  return results.every((result) => literalValue(result) === value);
}
