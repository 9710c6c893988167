// CMakeLists.txt builds the code, and also says which tests there are and when they pass.
import { restoreBlocks, splitBy, type TextBlock } from './blocks.ts';
import type { Restoration } from './types.ts';

const COMMAND = /^[ \t]*(\w+)[ \t]*\(((?:"(?:\\.|[^"\\])*"|[^")])*)\)/gm;
const ADDS_TESTS = /^\s*(?:add_test|enable_testing|gtest_add_tests|\w+_discover_tests)\b/i;
const SETS_TESTS = /^\s*(?:set_tests_properties\b|set_property\s*\(\s*TEST\b)/i;
/** These switch `assert` off, and with it many tests in C. */
const DROPS_ASSERTIONS = /\bNDEBUG\b|^\s*set\s*\(\s*CMAKE_BUILD_TYPE\b/i;

/** Restores the commands about the tests that `before` has. A new test weakens nothing, and stays. */
export function restoreCmakeTests(before: string, after: string): Restoration | undefined {
  const old = splitCmake(before);
  const current = splitCmake(after);
  const oldKeys = new Set(old.map(({ key }) => key));
  const added = new Set(current.flatMap(({ key, text }) => (!oldKeys.has(key) && ADDS_TESTS.test(text) ? key : [])));
  const withoutAdded = current.map((block) => (added.has(block.key) ? { text: block.text } : block));
  return restoreBlocks(old, withoutAdded);
}

function splitCmake(text: string): TextBlock[] {
  return splitBy(text, COMMAND, ([whole, command, inside = '']) => {
    if (!ADDS_TESTS.test(whole) && !SETS_TESTS.test(whole))
      return DROPS_ASSERTIONS.test(whole) ? 'assertions' : undefined;
    const name = /^\s*(?:(?:NAME|TEST|TARGET)\s+)?("[^"]*"|\S+)/.exec(inside)?.[1];
    return name ? `the test ${name.replaceAll('"', '')}` : command;
  });
}
