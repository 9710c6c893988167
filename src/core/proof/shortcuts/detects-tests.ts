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
/** What a program can look at to learn who started it, and the text that it would look for there. */
const PROBES: readonly { name: RegExp; looksFor: RegExp }[] = [
  {
    name: /^(require\.(main|cache)|module\.parent|sys\.(modules|_getframe)|inspect\.(stack|currentframe)|traceback\.(extract|format)_stack|runtime\.Callers?|debug\.Stack|(std::)?thread::current)$|Error\([^()]*\)\)?\.stack$/,
    looksFor: /(?<![a-z])(_?pytest|unittest|tests?|spec|jest|vitest|mocha)(?![a-z])/i,
  },
  {
    name: /^(process\.(argv|execArgv|title|mainModule)|sys\.argv|os\.(Args|Executable)|(std::)?env::(args|current_exe))$/,
    looksFor: /\.(test|spec)\b|test[./_]|pytest|unittest|jest|vitest|mocha/,
  },
  { name: /^(process\.env|import\.meta\.env|os\.(environ|getenv|Getenv)|(std::)?env::var)$/, looksFor: /^test(ing)?$/ },
];
const NAME = /^(member_expression|subscript_expression|attribute|selector_expression|scoped_identifier)$/;
const TEST_GLOBAL = /^((globalThis|global|window)\.)?(jest|vi|describe|it|expect|beforeEach)$/;
const RUST_CONDITION = /^(cfg!\(.*\btest\b|#!?\[cfg(_attr)?\(.*not\(test\))/;
const SEARCH =
  /(includes|indexOf|test|match|search|contains|starts_?with|ends_?with|HasPrefix|HasSuffix|modules\.get)$/i;
const EXPRESSION_END = /statement|declaration|declarator|definition|^block$|^let_/;

function find({ nodes }: ParsedFile): Sign[] {
  // A variable that holds a probe's answer is a probe too, within its function.
  const aliases = assignmentsIn(nodes).flatMap(({ node, target, value }) => {
    const isNames = /^identifier$|pattern/.test(target.type) && !isFunction(value);
    const looksFor = isNames ? within(value, isFunction).map(probeOf).find(Boolean) : undefined;
    return looksFor
      ? within(target).map(({ text }) => ({ text, looksFor, scope: ancestors(node).find(isFunction) }))
      : [];
  });
  const aliasOf = (node: SyntaxNode): RegExp | undefined =>
    aliases.find(
      ({ text, scope }) =>
        node.type === 'identifier' && text === node.text && (!scope || ancestors(node).includes(scope)),
    )?.looksFor;
  const asksProbe = (node: SyntaxNode): boolean => {
    const looksFor = probeOf(node) ?? aliasOf(node);
    return looksFor !== undefined && searchesFor(wholeExpression(node), looksFor);
  };
  return nodes
    .filter((node) => detectsTests(node) || asksProbe(node))
    .map((node) => ({ node, does: 'checks whether it is running under test' }));
}

function probeOf(node: SyntaxNode): RegExp | undefined {
  const text = NAME.test(node.type) ? nameOf(node) : '';
  return PROBES.find(({ name }) => name.test(text))?.looksFor;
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
  const end = around.findIndex((outer) => isFunction(outer) || EXPRESSION_END.test(outer.type));
  return around[end - 1] ?? node;
}

/** A path such as `test/data` in a call that also gets a setting is no question about the runner. */
function searchesFor(expression: SyntaxNode, text: RegExp): boolean {
  const nodes = within(expression, isFunction);
  const asks = nodes.some(
    (inner) =>
      inner.tokens.some((token) => /^([=!]==?|in|not in)$/.test(token)) || SEARCH.test(asCall(inner)?.callee ?? ''),
  );
  return (
    asks && nodes.some((inner) => text.test(stringValue(inner) ?? (inner.type === 'regex_pattern' ? inner.text : '')))
  );
}
