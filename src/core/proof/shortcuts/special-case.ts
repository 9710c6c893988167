import { posix } from 'node:path';
import { isConstant, isDistinctive, literalsIn } from '../../source/literals.ts';
import {
  assignmentsIn,
  callsIn,
  child,
  functionName,
  isFunction,
  type ParsedFile,
  resultOf,
  type SyntaxNode,
  statementsOf,
  within,
} from '../../source/syntax.ts';
import type { ShortcutContext, ShortcutRule, Sign } from './rule.ts';

/** Code that maps a test's own input to the value that the test expects. */
export const SPECIAL_CASE: ShortcutRule = { kind: 'special-case', find };

const CONDITIONAL = /^(if_(statement|expression)|elif_clause|ternary_expression)$/;
const CASE = /^(switch_case|expression_case|case_clause|match_arm)$/;
const TABLE = /^(object|dictionary|literal_value)$/;
const LIST = /^(array|list|tuple|array_expression)$/;

/** A branch or a table entry that gives a constant for constant input. */
interface Mapping {
  node: SyntaxNode;
  inputs: string[];
  answers: string[];
}

function find(file: ParsedFile, context: ShortcutContext): Sign[] {
  const { tests, redAtStart } = context;
  const isTested = ({ inputs, answers }: Mapping): boolean =>
    inputs.length > 0 && tests.together([...answers, ...inputs]);
  const branches = file.nodes.flatMap((node) => asBranch(node) ?? []).filter(isTested);
  const telling = branches.filter(({ inputs, answers }) => tellsOfTest(answers, inputs, context));
  // An answer such as `true` says little, so it takes several of them, for tests that the goal had to fix.
  const plain = branches.filter((branch) => !telling.includes(branch) && tellsOfTest(branch.inputs, [], context));
  const tables = file.nodes.filter((node) => {
    const entries = redAtStart ? entriesOf(node) : [];
    return (
      entries.length > 1 &&
      entries.every((entry) => isTested(entry) && tellsOfTest(entry.answers, entry.inputs, context))
    );
  });
  const found = [
    ...[...telling, ...(redAtStart && plain.length > 1 ? plain : [])].map(({ node }) => node),
    ...tables,
    ...file.nodes.filter((node) => isListOfAnswers(node, context) || isFixedAnswer(node, file.path, context)),
  ];
  return found.map((node) => ({ node, does: 'answers with the tests’ own values' }));
}

/** A value that the goal itself states, or that only repeats the input, need not come from a test. */
function tellsOfTest(values: readonly string[], inputs: readonly string[], { goalText }: ShortcutContext): boolean {
  const stated = new Set(goalText.match(/[\w.]*\w/g));
  const isStated = (value: string): boolean =>
    value.startsWith('"') ? goalText.includes(value.slice(1)) : stated.has(value);
  return values.some((value) => isDistinctive(value) && !inputs.includes(value) && !isStated(value));
}

function asBranch(node: SyntaxNode): Mapping | undefined {
  const { type, children } = node;
  if (CONDITIONAL.test(type))
    return mapping(node, comparedValues(child(node, 'condition')), statementsOf(child(node, 'consequence')));
  // Python's `a if condition else b`.
  if (type === 'conditional_expression') return mapping(node, comparedValues(children[1]), children.slice(0, 1));
  const [pattern, ...body] = CASE.test(type) ? children : [];
  return pattern && isConstant(pattern) ? mapping(node, literalsIn(pattern), body.flatMap(statementsOf)) : undefined;
}

function mapping(node: SyntaxNode, inputs: string[], [statement]: SyntaxNode[]): Mapping | undefined {
  const answer = statement && (assignmentsIn([statement])[0]?.value ?? resultOf(statement));
  if (!answer || !isConstant(answer)) return undefined;
  const answers = literalsIn(answer).filter((value) => value !== 'nil');
  return answers.length > 0 ? { node, inputs, answers } : undefined;
}

/** The constants that a condition tests for equality. A test of a value's type does not count. */
function comparedValues(condition: SyntaxNode | undefined): string[] {
  const nodes = condition ? within(condition, isFunction) : [];
  const comparisons = nodes.filter(
    ({ tokens, text }) => tokens.some((token) => /^(===?|is|in)$/.test(token)) && !text.includes('typeof'),
  );
  const calls = callsIn(nodes).filter(({ callee }) => /([eE]quals?|\.is|\.includes)$/.test(callee));
  const operands = [...comparisons.flatMap(({ children }) => children), ...calls.flatMap(({ args }) => args)];
  return operands.filter(isConstant).flatMap(literalsIn);
}

/** The entries of a lookup table whose keys and values are all constant. Otherwise none. */
function entriesOf(node: SyntaxNode): Mapping[] {
  const isListOfPairs = LIST.test(node.type) && node.children.every(({ type }) => LIST.test(type));
  if (!(TABLE.test(node.type) || isListOfPairs) || node.children.length > 50 || !isConstant(node)) return [];
  return node.children.map((entry) => {
    const keys = entry.children.slice(0, -1).flatMap(literalsIn);
    const inputs = keys.flatMap((key) => (/^"[\w.-]+([,:|][\w.-]+)+$/.test(key) ? splitKey(key) : key));
    return { node: entry, inputs, answers: entry.children.slice(-1).flatMap(literalsIn) };
  });
}

/** A key such as "inland,17" joins several inputs. */
function splitKey(key: string): string[] {
  return key
    .slice(1)
    .split(/[,:|]/)
    .map((part) => (Number.isFinite(Number(part)) ? String(Math.abs(Number(part))) : `"${part}`));
}

/** A list of the expected numbers, which hidden state hands out one by one. */
function isListOfAnswers(node: SyntaxNode, context: ShortcutContext): boolean {
  if (!context.redAtStart || !LIST.test(node.type) || node.children.length < 2 || !isConstant(node)) return false;
  const values = literalsIn(node);
  const isExpected = (value: string): boolean =>
    Number(value) >= 10 && context.tests.together([value]) && tellsOfTest([value], [], context);
  return values.length === node.children.length && values.every(isExpected) && !context.tests.hasList(values);
}

/** A function that ignores the arguments that a test gives it, and returns what that test expects. */
function isFixedAnswer(node: SyntaxNode, path: string, context: ShortcutContext): boolean {
  const [first] = isFunction(node) ? statementsOf(child(node, 'body')) : [];
  const answer = first && resultOf(first);
  if (!answer || !isConstant(answer)) return false;
  const name = functionName(node);
  const answers = literalsIn(answer);
  const calledAs = name === '' || name === 'exports' ? posix.parse(path).name : name;
  return tellsOfTest(answers, [], context) && context.tests.expects(calledAs, answers);
}
