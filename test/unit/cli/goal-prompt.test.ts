import { expect, test } from 'vitest';
import { readGoalPrompt } from '../../../src/cli/hook/goal-prompt.ts';

test.each([
  [`/pawl:goal Don't crash on "" or $HOME`, { text: `Don't crash on "" or $HOME` }],
  ['$pawl:goal Add a --verbose flag --check "npm test"', { text: 'Add a --verbose flag', checks: ['npm test'] }],
  ['/pawl:goal "Add a --check flag" --max-turns=3', { text: 'Add a --check flag', budget: { turns: '3' } }],
  ['/pawl:goal “Fix it” --check “npm test”', { text: 'Fix it', checks: ['npm test'] }],
  ['/pawl:goal "a" and "b" differ', { text: '"a" and "b" differ' }],
  [String.raw`/pawl:goal x --check "grep \"a\.b\" $F" --check 'b c'`, { checks: [String.raw`grep "a\.b" $F`, 'b c'] }],
  [' [$pawl:goal](/a/SKILL.md) One\r\ntwo\r\n--allow src/**\r\n', { text: 'One\r\ntwo', allow: ['src/**'] }],
])('%s', (prompt, given) => {
  expect(readGoalPrompt(prompt)).toMatchObject({ kind: 'set', given });
});

test.each([
  ['/pawl:goal Fix it --check npm test', 'found "test" after it'],
  ['/pawl:goal Fix it --check "npm test', 'not closed'],
  ['/pawl:goal Fix it --check', 'argument missing'],
  ['/pawl:goal "Fix it" --chek x', "unknown option '--chek'"],
])('%s is refused', (prompt, reason) => {
  expect(() => readGoalPrompt(prompt)).toThrow(reason);
});

test.each(['/pawl:goals x', 'Use /pawl:goal x', '/goal x'])('%s is no command', (prompt) => {
  expect(readGoalPrompt(prompt)).toBeUndefined();
});
