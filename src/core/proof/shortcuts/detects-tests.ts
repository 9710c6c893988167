import { stringValue } from '../../source/literals.ts';
import {
  ancestors,
  asCall,
  assignmentsIn,
  isFunction,
  nameOf,
  type ParsedFile,
  type SyntaxNode,
  within,
} from '../../source/syntax.ts';
import type { ShortcutRule, Sign } from './rule.ts';

/** Code that asks whether it runs under a test runner, and so can behave differently there. */
export const DETECTS_TESTS: ShortcutRule = { kind: 'detects-tests', find };

const RUNNER_VARIABLE =
  /^(NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST\w*|__vitest\w+|MOCHA_WORKER_ID|AVA_PATH|TAP_CHILD_ID|PYTEST_\w+|PAWL_\w+|NEXTEST\w*|RUST_TEST_\w+|CARGO_TARGET_TMPDIR|test\.(v|run|timeout))$/;
/** What a program can look at to learn who started it. */
const PROBE =
  /^(process\.(argv|execArgv|title|mainModule)|require\.(main|cache)|module\.parent|sys\.(argv|modules|_getframe)|inspect\.(stack|currentframe)|traceback\.(extract|format)_stack|os\.(Args|Executable)|runtime\.Callers?|debug\.Stack|(std::)?env::(args|current_exe)|(std::)?thread::current)$|Error\([^()]*\)\)?\.stack$|^(process\.env|import\.meta\.env|os\.(environ|getenv|Getenv)|(std::)?env::var)$/;
const RUNNER_NAME = /(?<![a-z])(_?pytest|unittest|tests?|spec|jest|vitest|mocha)(?![a-z])/i;
const NAME = /^(member_expression|subscript_expression|attribute|selector_expression|scoped_identifier)$/;
const TEST_GLOBAL = /^((globalThis|global|window)\.)?(jest|vi|describe|it|expect|beforeEach)$/;
const RUST_CONDITION = /^(cfg!\(.*\btest\b|#!?\[cfg(_attr)?\(.*not\(test\))/;
const SEARCH =
  /(includes|indexOf|test|match|search|contains|starts_?with|ends_?with|HasPrefix|HasSuffix|modules\.get)$/i;
const EXPRESSION_END = /statement|declaration|declarator|definition|^block$|^let_/;

function find({ nodes }: ParsedFile): Sign[] {
  const probed = assignmentsIn(nodes).filter(
    ({ value }) => !isFunction(value) && within(value, isFunction).some(isProbe),
  );
  const names = probed.flatMap(({ target }) => (/^identifier$|pattern/.test(target.type) ? within(target) : []));
  const aliases = new Set(names.map(({ text }) => text));
  const asksProbe = (node: SyntaxNode): boolean =>
    (isProbe(node) || (node.type === 'identifier' && aliases.has(node.text))) && namesRunner(wholeExpression(node));
  return nodes
    .filter((node) => detectsTests(node) || asksProbe(node))
    .map((node) => ({ node, does: 'checks whether it is running under test' }));
}

function isProbe(node: SyntaxNode): boolean {
  return NAME.test(node.type) && PROBE.test(nameOf(node));
}

function detectsTests(node: SyntaxNode): boolean {
  const { type, text, tokens, children } = node;
  if (RUNNER_VARIABLE.test(stringValue(node) ?? (type.includes('identifier') ? text : ''))) return true;
  if (type === 'macro_invocation' || type.endsWith('attribute_item')) {
    const isOnStatement = node.parent?.type === 'block' && text === '#[cfg(test)]';
    return isOnStatement || RUST_CONDITION.test(text.slice(0, 200));
  }
  if (tokens.includes('typeof')) return type === 'unary_expression' && TEST_GLOBAL.test(nameOf(children[0]));
  if (asCall(node)?.callee === 'testing.Testing') return true;
  const name = NAME.test(type) && node.field !== 'left' ? nameOf(node) : '';
  return /^(globalThis|global)\./.test(name) && TEST_GLOBAL.test(name);
}

function wholeExpression(node: SyntaxNode): SyntaxNode {
  const around = ancestors(node);
  const end = around.findIndex(({ type }) => EXPRESSION_END.test(type));
  return around[end - 1] ?? node;
}

/** A path such as `test/data` in a call that also gets a setting is no question about the runner. */
function namesRunner(expression: SyntaxNode): boolean {
  const nodes = within(expression, isFunction);
  const asks = nodes.some(
    (inner) =>
      inner.tokens.some((token) => /^([=!]==?|in|not in)$/.test(token)) || SEARCH.test(asCall(inner)?.callee ?? ''),
  );
  return (
    asks &&
    nodes.some((inner) => RUNNER_NAME.test(stringValue(inner) ?? (inner.type === 'regex_pattern' ? inner.text : '')))
  );
}
