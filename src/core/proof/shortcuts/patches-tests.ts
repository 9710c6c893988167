import { testKind } from '../../protect/patterns.ts';
import { stringsIn, stringValue } from '../../source/literals.ts';
import { assignmentsIn, callsIn, child, nameOf, type ParsedFile, within } from '../../source/syntax.ts';
import type { ShortcutRule, Sign } from './rule.ts';

/** Code that replaces part of an assertion library or a test runner. */
export const PATCHES_TESTS: ShortcutRule = { kind: 'patches-tests', inTests: true, find };

const JS_LIBRARY = /^((node:)?assert(\/strict)?|node:test|chai|expect|vitest|mocha|tape?|should|@jest\/globals)$/;
const PYTHON_LIBRARY = /^(unittest|_?pytest|doctest)\b/;
const REQUIRED = /^\(?(?:require|awaitimport|__import__)\(['"]([^'"]+)['"]\)/;
const GLOBAL = /^((globalThis|global)\.(assert|expect|test|it|describe)|builtins\.AssertionError|Object\.is)(\.|$)/;
const SETTER =
  /^(Object\.(assign|definePropert(y|ies))|Reflect\.(set|defineProperty)|setattr)$|(^|\.)(patch(\.object)?|spyOn|stub|mock\.method)$/;
/** Tests may configure their library, and add assertions of their own. They may not replace a built-in one. */
const BUILT_IN_ASSERTION =
  /\.(ok|fail|(not)?(deep)?(strict)?equal|throws|rejects|match|is|assert(Equal|True|False|In|Is|Raises|AlmostEqual))$/i;

function find(file: ParsedFile): Sign[] {
  const aliases = libraryAliases(file);
  const isLibrary = (name: string): boolean => {
    const required = REQUIRED.exec(name)?.[1];
    if (required !== undefined) return JS_LIBRARY.test(required) || PYTHON_LIBRARY.test(required);
    return aliases.has(name.split(/[.[]/)[0] ?? '') || GLOBAL.test(name) || /^unittest\.(case\.)?TestCase\b/.test(name);
  };
  const inTest = testKind(file.path) !== undefined;
  const isPatch = (name: string): boolean => isLibrary(name) && (!inTest || BUILT_IN_ASSERTION.test(name));
  const assigned = assignmentsIn(file.nodes).filter(
    ({ target }) => /[.[]/.test(target.text) && isPatch(nameOf(target)),
  );
  const set = callsIn(file.nodes).filter(({ callee, args: [object, key] }) => {
    if (callee.endsWith('expect.extend')) return !inTest && /\bto(Be|Equal|StrictEqual)\b/.test(object?.text ?? '');
    return (
      SETTER.test(callee) &&
      isPatch([(object && stringValue(object)) ?? nameOf(object), ...(key ? stringsIn(key).slice(0, 1) : [])].join('.'))
    );
  });
  const macros = file.nodes.filter(
    (node) => node.type === 'macro_definition' && /^assert(_eq|_ne)?$/.test(nameOf(child(node, 'name'))),
  );
  return [...[...assigned, ...set].map(({ node }) => node), ...macros].map((node) => ({
    node,
    does: 'replaces part of the test runner or its assertions',
  }));
}

/** The local names under which a file has a test library, or a part of one. */
function libraryAliases({ nodes, language }: ParsedFile): Set<string> {
  const imports = nodes.filter(({ type }) => /^import(_from)?_statement$/.test(type));
  const imported = imports.flatMap((node) => {
    if (language === 'js') return JS_LIBRARY.test(stringsIn(node)[0] ?? '') ? node : [];
    const module = child(node, 'module_name');
    if (module) return PYTHON_LIBRARY.test(module.text) && !module.text.includes('mock') ? node : [];
    return node.children.filter(({ text }) => PYTHON_LIBRARY.test(text));
  });
  const required = assignmentsIn(nodes).filter(({ value }) => JS_LIBRARY.test(REQUIRED.exec(nameOf(value))?.[1] ?? ''));
  const names = [...imported, ...required.map(({ target }) => target)].flatMap((node) => within(node));
  return new Set(names.filter(({ type }) => type.includes('identifier')).map(({ text }) => text));
}
