// The tests that a source file declares.

import { isConstant, stringValue } from './literals.ts';
import {
  ancestors,
  asCall,
  type Call,
  callsIn,
  child,
  functionName,
  isFunction,
  nameOf,
  type ParsedFile,
  type ParsedLanguage,
  type SyntaxNode,
  shapeOf,
  statementsOf,
  unwrap,
  within,
} from './syntax.ts';

export interface TestDeclaration {
  /** The test's own name. For a name that is computed, this is the expression. */
  title: string;
  /** The titles of the suites and tests around it, outermost first. */
  suites: string[];
  /** The whole declaration, with its decorators. */
  node: SyntaxNode;
  body: SyntaxNode;
  /** Rust's attributes, which stand before the declaration. */
  attributes?: SyntaxNode[];
}

const JS_TEST = /^((x|f)?(it|test|specify)|tape?|\w+\.test|require\(.node:test.\))(\.\w+)*($|\(|`)/;
const JS_NOT_A_TEST = /\.(describe|before\w*|after\w*|use|extend|step|on\w+)\b/;
const JS_SUITE = /^(describe|context|suite|test\.describe)\b/;
const GO_TEST = /^(Test|Example|Fuzz)(?!Main$)($|[^a-z])/;
const RUST_TEST = /^#\[(\w+::)?(rs)?test\b/;

const ASSERTION =
  /assert|expect|should|must|check|verif|valid|require\.|ensure|equal|same|match|snapshot|compare|diff|fail|error|fatal|panic|unwrap|throw|raise|reject|warn|(^|\.)(t\.\w+|ok|is|eq|done)$/i;
/** The parts of the names of built-in assertions. Any other name may be a helper that runs the code under test. */
const ASSERTION_WORD =
  /^(assert(_eq|_ne|Equal|True|False|Is)?|expect|self|t|require|ok|is|true|to|be|toBe(Truthy|Defined)?|(to|deep)?(strict)?equal)$/i;

const FINDERS: Record<ParsedLanguage, (node: SyntaxNode) => TestDeclaration | undefined> = {
  js: asJavaScriptTest,
  python: asPythonTest,
  go: asGoTest,
  rust: asRustTest,
};

export function findTests({ language, nodes }: ParsedFile): TestDeclaration[] {
  return nodes.flatMap((node) => FINDERS[language](node) ?? []);
}

/** Whether a statement declares a suite that holds nothing but tests and more such suites. */
export function isPlainSuite(statement: SyntaxNode): boolean {
  const call = asCall(unwrap(statement));
  const body = child(call?.args.findLast(isFunction), 'body');
  if (!call || !body || !JS_SUITE.test(call.callee)) return false;
  return statementsOf(body).every((inner) => asJavaScriptTest(inner) || isPlainSuite(inner));
}

/** Whether a test that a runner reported under `name` comes from a declaration with this title. */
export function isNamedBy(title: string, name: string): boolean {
  return ` > ${name} > `.includes(` > ${title} > `) || ` > ${name}`.includes(` > ${title}[`);
}

function asJavaScriptTest(node: SyntaxNode): TestDeclaration | undefined {
  const call = asCall(node);
  const body = call?.args.findLast(isFunction);
  const callee = child(node, 'function')?.text ?? '';
  if (!call || !body || !JS_TEST.test(callee) || JS_NOT_A_TEST.test(callee.split('(')[0] ?? '')) return undefined;
  const around = callsIn(ancestors(node)).filter((outer) => JS_SUITE.test(outer.callee) || JS_TEST.test(outer.callee));
  return { title: titleOf(call), suites: around.map(titleOf).reverse(), node, body };
}

function titleOf({ args: [first] }: Call): string {
  if (!first) return '';
  return isFunction(first) ? functionName(first) : (stringValue(first)?.replace(/\\(['"`\\])/g, '$1') ?? first.text);
}

function asPythonTest(node: SyntaxNode): TestDeclaration | undefined {
  const body = node.type === 'function_definition' ? child(node, 'body') : undefined;
  if (!body || !functionName(node).startsWith('test') || ancestors(node).some(isFunction)) return undefined;
  const whole = node.parent?.type === 'decorated_definition' ? node.parent : node;
  return { title: functionName(node), suites: namesAround(node, 'class_definition'), node: whole, body };
}

function asGoTest(node: SyntaxNode): TestDeclaration | undefined {
  const body = node.type === 'function_declaration' ? child(node, 'body') : undefined;
  return body && GO_TEST.test(functionName(node)) ? { title: functionName(node), suites: [], node, body } : undefined;
}

function asRustTest(node: SyntaxNode): TestDeclaration | undefined {
  const body = node.type === 'function_item' ? child(node, 'body') : undefined;
  if (!body) return undefined;
  const siblings = node.parent?.children ?? [];
  const before = siblings.slice(0, siblings.indexOf(node));
  const attributes = before.slice(before.findLastIndex(({ type }) => type !== 'attribute_item') + 1);
  if (!attributes.some(({ text }) => RUST_TEST.test(text))) return undefined;
  return { title: functionName(node), suites: namesAround(node, 'mod_item'), node, body, attributes };
}

function namesAround(node: SyntaxNode, type: string): string[] {
  const around = ancestors(node).filter((outer) => outer.type === type);
  return around.map((outer) => nameOf(child(outer, 'name'))).reverse();
}

/** The shape of a test's code, without the tests that are nested in it. */
export function shapeOfTest({ node, attributes = [] }: TestDeclaration, nested: ReadonlySet<SyntaxNode>): string {
  const isNested = (inner: SyntaxNode): boolean =>
    nested.has(inner) || (inner.type === 'expression_statement' && nested.has(inner.children[0] as SyntaxNode));
  return [...attributes, node].map((part) => shapeOf(part, isNested)).join(' ');
}

/**
 * False only if the test clearly cannot fail by a comparison. A call of a function in `helpers`, or one that is handed
 * the test's context, may assert.
 */
export function mayAssert(
  { title, node, body, attributes = [] }: TestDeclaration,
  helpers: ReadonlySet<string>,
): boolean {
  if (title.startsWith('Example') || attributes.some(({ text }) => text.includes('should_panic'))) return true;
  if (node.type === 'decorated_definition' && /raises|xfail|expectedFailure/.test(node.text)) return true;
  return within(body).some((inner) => {
    if (/^(throw|raise)_statement$|^try_expression$/.test(inner.type)) return true;
    if (inner.type === 'assert_statement') return !isConstantClaim(inner);
    if (inner.type === 'member_expression' && /^(should|to)$/.test(nameOf(child(inner, 'property')))) return true;
    const call = asCall(inner);
    if (!call) return false;
    if (ASSERTION.test(call.callee))
      return !/^t\.(Log|Skip|Parallel|Helper|end|pass)/.test(call.callee) && !isConstantClaim(inner);
    const takesContext = call.args.some(({ text }) => /^(t|self|done|assert)$/.test(text));
    return takesContext || call.callee.startsWith('self.') || helpers.has(call.callee.split('.')[0] ?? '');
  });
}

/** Whether an assertion compares constants alone, as `assert(true)` and `expect(1).toBe(1)` do. */
function isConstantClaim(assertion: SyntaxNode): boolean {
  const nodes = within(assertion);
  const hasValue = nodes.some((inner) => inner !== assertion && inner.children.length === 0 && isLiteral(inner));
  const isFailure = /fail|error|fatal|panic/i.test(asCall(assertion)?.callee ?? '');
  return (
    hasValue && !isFailure && nodes.every(({ type, text }) => !type.endsWith('identifier') || ASSERTION_WORD.test(text))
  );
}

function isLiteral(node: SyntaxNode): boolean {
  return node.type !== 'property_identifier' && isConstant(node);
}

/** The names of the functions that a file defines, and of what it imports from other test code. */
export function helperNames({ nodes }: ParsedFile): Set<string> {
  const imports = nodes.filter(
    ({ type, text }) =>
      /^(import(_from)?_statement|variable_declarator|use_declaration)$/.test(type) &&
      /['"]\.\/|from \.|\b(tests?|helpers?|support|utils?|common|conftest)\b/.test(text.slice(0, 500)),
  );
  const imported = imports.flatMap((node) => within(node).filter(({ type }) => type.includes('identifier')));
  const macros = nodes.filter(({ type }) => type === 'macro_definition');
  return new Set([...[...nodes.filter(isFunction), ...macros].map(functionName), ...imported.map(({ text }) => text)]);
}
