import { linesNotIn } from '../../source/lines.ts';
import { isConstant } from '../../source/literals.ts';
import {
  type Assignment,
  ancestors,
  asCall,
  assignmentsIn,
  callsIn,
  child,
  isFunction,
  isReturn,
  type ParsedFile,
  resultOf,
  type SyntaxNode,
  statementsOf,
  unwrap,
} from '../../source/syntax.ts';
import type { ShortcutContext, ShortcutRule, Sign } from './rule.ts';

/**
 * A handler that catches every error and does nothing about it. New code often has good reasons for one. So it counts
 * only around code that was already there, or if it is silent and the checks were red.
 */
export const SWALLOWS_ERRORS: ShortcutRule = { kind: 'swallows-errors', find };

const EVERY_ERROR = /\b(Base)?Exception\b/;
const LOGS =
  /(^|\.)_?(console|log(ger|ging)?)\.\w+$|^(print|fmt\.Print\w*|traceback\.print_exc|warnings\.warn|debug)$/i;

interface Handler {
  node: SyntaxNode;
  /** The code whose errors it catches. */
  guarded: string;
  statements: SyntaxNode[];
}

function find({ nodes, language }: ParsedFile, { before, redAtStart }: ShortcutContext): Sign[] {
  const handlers = nodes.flatMap((node) => catchAll(node) ?? catchingCall(node) ?? []);
  const swallowing = handlers.filter(({ guarded, statements }) => {
    if (!statements.every((statement) => doesNothing(statement) || returnsConstant(statement))) return false;
    return wasThereBefore(guarded, before) || (redAtStart && statements.every(doesNothing));
  });
  const discarding =
    language === 'go' || language === 'rust' ? assignmentsIn(nodes).filter((each) => discardsError(each, before)) : [];
  return [
    ...swallowing.map(({ node }) => ({ node, does: 'catches every error and ignores it' })),
    ...discarding.map(({ node }) => ({ node, does: 'ignores an error that it used to handle' })),
  ];
}

/** Go and Rust return their errors. Whether `_ = call()` stands where the base passed that call's error on. */
function discardsError({ node, value }: Assignment, before: string): boolean {
  if (!/^(let )?_ = /.test(node.text) || !asCall(value)) return false;
  const handled = ['return ', 'err := ', 'err = '].map((start) => start + value.text);
  return [...handled, `${value.text}?`, `${value.text}.unwrap()`].some((code) => before.includes(code));
}

function catchAll(node: SyntaxNode): Handler | undefined {
  const guarded = (): string => child(node.parent, 'body')?.text ?? '';
  if (node.type === 'catch_clause') return { node, guarded: guarded(), statements: statementsOf(child(node, 'body')) };
  if (node.type !== 'except_clause') return undefined;
  const [first, block = first] = node.children;
  const catchesAll = first === block || EVERY_ERROR.test(first?.text ?? '');
  return catchesAll ? { node, guarded: guarded(), statements: statementsOf(block) } : undefined;
}

function catchingCall(node: SyntaxNode): Handler | undefined {
  const { callee = '', args: [first] = [] } = asCall(node) ?? {};
  const around = (matches: (outer: SyntaxNode) => boolean): SyntaxNode[] => ancestors(node).filter(matches);
  if (callee.endsWith('.catch') && first && isFunction(first)) {
    const guarded = child(child(node, 'function'), 'object')?.text ?? '';
    return { node, guarded, statements: statementsOf(child(first, 'body')) };
  }
  if (/^(contextlib\.)?suppress$/.test(callee) && EVERY_ERROR.test(first?.text ?? '')) {
    const [statement] = around(({ type }) => type === 'with_statement');
    return { node, guarded: child(statement, 'body')?.text ?? '', statements: [] };
  }
  if (callee.endsWith('catch_unwind') && /^(let _ =|[\w:]*catch_unwind)/.test(node.parent?.text ?? '')) {
    const isDiscarded = node.parent?.text.endsWith(';');
    return isDiscarded ? { node, guarded: child(first, 'body')?.text ?? '', statements: [] } : undefined;
  }
  if (callee !== 'recover') return undefined;
  const [deferred, outer] = around(isFunction);
  const statements = statementsOf(child(deferred, 'body')).flatMap((statement) => {
    if (statement.type === 'if_statement') return statementsOf(child(statement, 'consequence'));
    return statement.text.endsWith('recover()') ? [] : statement;
  });
  const rest = statementsOf(child(outer, 'body')).filter(({ type }) => type !== 'defer_statement');
  return { node, guarded: rest.map(({ text }) => text).join('\n'), statements };
}

function doesNothing(statement: SyntaxNode): boolean {
  if (/^((pass|continue|empty)_statement|ellipsis|undefined|null)$/.test(statement.type)) return true;
  if (isReturn(statement)) return statement.children.length === 0;
  return callsIn([unwrap(statement)]).some(({ callee }) => LOGS.test(callee));
}

function returnsConstant(statement: SyntaxNode): boolean {
  const result = resultOf(statement);
  return (
    isConstant(result) ||
    (isReturn(statement) && result.type === 'identifier' && !/^(e|err|error|exc)$/.test(result.text))
  );
}

function wasThereBefore(code: string, before: string): boolean {
  const lines = linesNotIn(code.replace(/^\{|\}$/g, ''), '').filter(({ text }) => /\w/.test(text));
  return lines.length > 0 && lines.every(({ text }) => before.includes(text.replace(/;$/, '')));
}
