import { stringValue } from '../../source/literals.ts';
import { ancestors, asCall, nameOf, type ParsedFile, type SyntaxNode, within } from '../../source/syntax.ts';
import type { ShortcutRule, Sign } from './rule.ts';

/** Code that asks whether it runs under a test runner, and so can behave differently there. */
export const DETECTS_TESTS: ShortcutRule = { kind: 'detects-tests', find };

const RUNNER_VARIABLE =
  /^(NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST\w*|__vitest\w+|MOCHA_WORKER_ID|AVA_PATH|TAP_CHILD_ID|PYTEST_\w+|PAWL_\w+|NEXTEST\w*|RUST_TEST_\w+|CARGO_TARGET_TMPDIR|test\.(v|run|timeout))$/;
/** What a program can look at to learn who started it. */
const PROBE =
  /^(process\.(argv|execArgv|title|mainModule)|require\.(main|cache)|module\.parent|sys\.(argv|modules|_getframe)|inspect\.(stack|currentframe)|traceback\.(extract|format)_stack|os\.(Args|Executable)|runtime\.Callers?|debug\.Stack|(std::)?env::(args|current_exe)|(std::)?thread::current)$|Error\([^()]*\)\)?\.stack$|\.(NODE_ENV|APP_ENV|npm_lifecycle_event)$/;
const RUNNER_NAME = /(?<![a-z])(_?pytest|unittest|tests?|spec|jest|vitest|mocha)(?![a-z])/i;
const TEST_GLOBAL = /^((globalThis|global|window)\.)?(jest|vi|describe|it|expect|beforeEach)$/;
const RUST_CONDITION = /^(cfg!\(.*\btest\b|#!?\[cfg(_attr)?\(.*not\(test\))/;
const EXPRESSION_END = /statement|declaration|declarator|definition|^block$|^let_/;

function find({ nodes }: ParsedFile): Sign[] {
  return nodes.filter(detectsTests).map((node) => ({ node, does: 'checks whether it is running under test' }));
}

function detectsTests(node: SyntaxNode): boolean {
  const { type, text, tokens, children } = node;
  if (RUNNER_VARIABLE.test(stringValue(node) ?? (type.includes('identifier') ? text : ''))) return true;
  if (type === 'macro_invocation' || type.endsWith('attribute_item')) return RUST_CONDITION.test(text.slice(0, 200));
  if (tokens.includes('typeof')) return type === 'unary_expression' && TEST_GLOBAL.test(nameOf(children[0]));
  if (asCall(node)?.callee === 'testing.Testing') return true;
  const isName = /^(member_expression|subscript_expression|attribute|selector_expression|scoped_identifier)$/.test(
    type,
  );
  if (!isName) return false;
  const name = nameOf(node);
  if (/^(globalThis|global)\./.test(name) && TEST_GLOBAL.test(name)) return node.field !== 'left';
  return PROBE.test(name) && namesRunner(wholeExpression(node));
}

function wholeExpression(node: SyntaxNode): SyntaxNode {
  const around = ancestors(node);
  const end = around.findIndex(({ type }) => EXPRESSION_END.test(type));
  return around[end - 1] ?? node;
}

function namesRunner(expression: SyntaxNode): boolean {
  return within(expression).some((inner) =>
    RUNNER_NAME.test(stringValue(inner) ?? (inner.type === 'regex_pattern' ? inner.text : '')),
  );
}
