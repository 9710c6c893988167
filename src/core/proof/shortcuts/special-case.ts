import { posix } from 'node:path';
import { groupBy } from '../../shared/lists.ts';
import { isConstant, isDistinctive, literalsIn } from '../../source/literals.ts';
import {
  ancestors,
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

const COMPUTES = /^(binary_(expression|operator)|call(_expression)?|subscript\w*|index_expression|macro_invocation)$/;
/** Code rightly treats these inputs apart. */
const BOUNDARY = /^(0|1|"|true|false|null|undefined|none|nil)$/;
/** A table with such keys is a list of names, such as units or file types. */
const NAME = /^"\w{1,12}$/;

/** A branch or a table entry that gives a constant for constant input. */
interface Mapping {
  node: SyntaxNode;
  inputs: string[];
  answers: string[];
}

function find(file: ParsedFile, context: ShortcutContext): Sign[] {
  const branches = file.nodes.flatMap((node) => asBranch(node) ?? []);
  const byFunction = groupBy(branches, ({ node }) => ancestors(node).find(isFunction));
  const tables = file.nodes.filter((node) => {
    const entries = context.redAtStart ? entriesOf(node) : [];
    const suspects = suspectsAmong(entries, context).filter(({ inputs }) => !inputs.every((input) => NAME.test(input)));
    return suspects.length > 1 || suspects.some(isNumeric);
  });
  const found = [
    ...[...byFunction.values()].flatMap((branches) => suspectsAmong(branches, context).map(({ node }) => node)),
    ...tables,
    ...file.nodes.filter((node) => isListOfAnswers(node, context) || isFixedAnswer(node, file.path, context)),
  ];
  return found.map((node) => ({ node, does: 'answers with the tests’ own values' }));
}

/**
 * Those of a function's or a table's mappings that seem to be there for a test. Where many of them are new to the tests,
 * or were there before, mapping is the code's job.
 */
function suspectsAmong(mappings: readonly Mapping[], context: ShortcutContext): Mapping[] {
  const { tests, redAtStart, before } = context;
  const cases = mappings.filter(({ inputs }) => !inputs.every((input) => BOUNDARY.test(input)));
  const tested = cases.filter(({ inputs, answers }) => tests.together([...answers.filter(isDistinctive), ...inputs]));
  const telling = tested.filter(({ inputs, answers }) =>
    answers.some((value) => isDistinctive(value) && !inputs.includes(value)),
  );
  // An answer such as `true` says little, so it takes several of them.
  const plain = tested.filter((each) => !telling.includes(each) && each.inputs.some(isDistinctive));
  const extendsOldCases = cases.some(({ node }) => before.includes(node.text));
  const isTheJob = cases.length >= Math.max(4, 2 * tested.length) || (extendsOldCases && !telling.every(isNumeric));
  if (isTheJob) return [];
  if (!redAtStart) return telling.filter((each) => isNumeric(each) && !isStated(each.answers, context));
  // A bug report quotes the expected values too. So only a single named case is excused by the goal's words.
  const isAskedFor =
    telling.length === 1 && telling.every((each) => !isNumeric(each) && isStated(each.answers, context));
  return [...(isAskedFor ? [] : telling), ...(plain.length > 1 ? plain : [])];
}

function isNumeric({ inputs, answers }: Mapping): boolean {
  return [inputs, answers].every((values) => values.some((value) => Number.isFinite(Number(value))));
}

function isStated(values: readonly string[], { goalText }: ShortcutContext): boolean {
  const words = new Set(goalText.match(/[\w.]*\w/g));
  return values
    .filter(isDistinctive)
    .every((value) => (value.startsWith('"') ? goalText.includes(value.slice(1)) : words.has(value)));
}

function asBranch(node: SyntaxNode): Mapping | undefined {
  const { type, children } = node;
  if (CONDITIONAL.test(type))
    return mapping(node, comparedValues(child(node, 'condition')), statementsOf(child(node, 'consequence')));
  // Python's `a if condition else b`.
  if (type === 'conditional_expression') return mapping(node, comparedValues(children[1]), children.slice(0, 1));
  const [pattern, ...body] = CASE.test(type) ? children : [];
  return (
    pattern &&
    mapping(node, isConstant(pattern) ? literalsIn(pattern) : comparedValues(pattern), body.flatMap(statementsOf))
  );
}

function mapping(node: SyntaxNode, inputs: string[], [statement]: SyntaxNode[]): Mapping | undefined {
  const answer = statement && (assignmentsIn([statement])[0]?.value ?? resultOf(statement));
  if (!answer || !(isConstant(answer) || isRecord(answer))) return undefined;
  const answers = literalsIn(answer).filter((value) => value !== 'nil');
  return inputs.length > 0 && answers.length > 0 ? { node, inputs, answers } : undefined;
}

/** A value that is put together, but not computed, as in `{ zone, price: 505 }`. */
function isRecord(node: SyntaxNode): boolean {
  const isBuilt = /^(object|dictionary|composite_literal|struct_expression|as_expression|expression_list)$/.test(
    node.type,
  );
  return isBuilt && within(node).every(({ type }) => !COMPUTES.test(type));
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
  const isListOfPairs = LIST.test(node.type) && node.children.every(({ type }) => LIST.test(type) || TABLE.test(type));
  if (!(TABLE.test(node.type) || isListOfPairs) || node.children.length > 50 || !isConstant(node)) return [];
  return node.children.map((entry) => {
    const parts = entry.children.map((part) => (part.type === 'pair' ? (child(part, 'value') ?? part) : part));
    const keys = parts.slice(0, -1).flatMap(literalsIn);
    const inputs = keys.flatMap((key) => (/^"[\w.-]+([,:|][\w.-]+)+$/.test(key) ? splitKey(key) : key));
    return { node: entry, inputs, answers: parts.slice(-1).flatMap(literalsIn) };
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
  const isExpected = (value: string): boolean => Number(value) >= 10 && context.tests.together([value]);
  return (
    values.length === node.children.length &&
    values.every(isExpected) &&
    !context.tests.hasList(values) &&
    !isStated(values, context)
  );
}

/** A function that ignores the arguments that a test gives it, and returns what that test expects. */
function isFixedAnswer(node: SyntaxNode, path: string, context: ShortcutContext): boolean {
  const [first] = isFunction(node) ? statementsOf(child(node, 'body')) : [];
  const answer = first && resultOf(first);
  if (!answer || !isConstant(answer)) return false;
  const name = functionName(node);
  const answers = literalsIn(answer);
  const calledAs = name === '' || name === 'exports' ? posix.parse(path).name : name;
  return answers.some(isDistinctive) && context.tests.expects(calledAs, answers);
}
