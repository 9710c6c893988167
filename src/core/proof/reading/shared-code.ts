// Whether a change to a test file can affect the tests that it leaves as they are.

import { callsIn, child, isFunction, type ParsedFile, type SyntaxNode, shapeOf, within } from '../../source/syntax.ts';
import { findTests, isPlainSuite } from '../../source/tests.ts';
import type { ParsedChange } from '../shortcuts/index.ts';

const IMPORT = /^(import|use)_/;
const DEFINITION = /^(?:async |pub )?(?:def|class|function|func|fn|struct|type|const|let|var) (\w+)|^(\w+) = /;
const VARIABLE = /^(?:pub )?(?:const|let|var) |^\w+ = /;
/** A runner calls these by their names. */
const HOOK = /^(init$|TestMain$|set_?up|tear_?down|pytest|load_tests$)/i;

/**
 * Whether anything but tests has changed. A new import or definition does not count if its name is new to the file,
 * and neither does a new suite of tests. True if that cannot be told.
 */
export function changesSharedCode({ before, after }: ParsedChange): boolean {
  if (!before || !after) return true;
  const oldWords = new Set(before.text.match(/\w+/g));
  const isNewName = (name = ''): boolean => /^\w+$/.test(name) && !HOOK.test(name) && !oldWords.has(name);
  const oldImports = importsOf(before);
  if ([...importsOf(after)].some(([source, name]) => !oldImports.has(source) && !isNewName(name))) return true;

  const old = statementsOutsideTests(before);
  const current = statementsOutsideTests(after);
  const added = [...current].filter(([shape]) => !old.has(shape));
  const isHarmless = (node: SyntaxNode): boolean =>
    isPlainSuite(node) || (isNewName(DEFINITION.exec(node.text)?.slice(1).find(Boolean)) && !runsCode(node));
  return [...old.keys()].some((shape) => !current.has(shape)) || !added.every(([, node]) => isHarmless(node));
}

/** Whether a variable's value calls or assigns something while the file loads. */
function runsCode(definition: SyntaxNode): boolean {
  if (!VARIABLE.test(definition.text)) return false;
  const nodes = within(definition, isFunction);
  const assigns = ({ type, parent }: SyntaxNode): boolean =>
    /assignment|^update_expression$/.test(type) && parent !== definition;
  return nodes.some(assigns) || callsIn(nodes).some(({ callee }) => callee !== 'require');
}

/** The top-level statements by their shapes, without the tests in them. */
function statementsOutsideTests(file: ParsedFile): Map<string, SyntaxNode> {
  const tests = new Set(findTests(file).flatMap(({ node, attributes = [] }) => [node, ...attributes]));
  const isTest = (node: SyntaxNode): boolean => tests.has(node) || tests.has(node.children[0] as SyntaxNode);
  const statements = (file.nodes[0]?.children ?? []).filter((node) => !isTest(node) && !IMPORT.test(node.type));
  return new Map(statements.map((node) => [shapeOf(node, isTest), node]));
}

/** For each imported thing, where it comes from, and its local name. An import that binds no single name has none. */
function importsOf({ nodes }: ParsedFile): Map<string, string> {
  const statements = (nodes[0]?.children ?? []).filter(({ type }) => IMPORT.test(type));
  return new Map(
    statements.flatMap((statement): [string, string][] => {
      const module =
        child(statement, 'source', 'module_name')?.text ?? /^use ([^{]*)\{/.exec(statement.text)?.[1] ?? '';
      const items = within(statement).filter(isImportedItem);
      if (items.length === 0) return [[statement.text, '']];
      return items.map(({ text }) => [`${module} ${text}`.replaceAll('"', "'"), /(\w+)"?$/.exec(text)?.[1] ?? '']);
    }),
  );
}

function isImportedItem({ type, field, parent }: SyntaxNode): boolean {
  if (/^(import_specifier|namespace_import|import_spec)$/.test(type)) return true;
  if (parent?.type === 'import_clause') return type === 'identifier';
  if (parent?.type === 'use_declaration') return !type.endsWith('list');
  return parent?.type === 'use_list' || (field === 'name' && /^import(_from)?_statement$/.test(parent?.type ?? ''));
}
