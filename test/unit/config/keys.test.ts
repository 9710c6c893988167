// What is derived from the table of goal keys: flags, defaults and help.
import { expect, test } from 'vitest';
import { locateByFlag, readGoalFlags } from '../../../src/cli/flags.ts';
import { createProgram } from '../../../src/cli/program.ts';
import { resolveGoal } from '../../../src/config/goal/resolve.ts';
import { resolveRoles } from '../../../src/config/goal/roles.ts';
import { validateGoal } from '../../../src/config/parse/validate.ts';

const findCommand = (name) => createProgram().commands.find((command) => command.name() === name);

function parseFlags(line) {
  const goal = findCommand('goal');
  goal.parseOptions(line.split(' '));
  return readGoalFlags(goal.opts());
}

test.each([
  ['--check a --check b --max-turns 3', { checks: ['a', 'b'], budget: { turns: '3' } }],
  ['--plan', { plan: true }],
  ['--review-plan --plan', { plan: 'review' }],
  ['--no-lessons', { lessons: false }],
  ['--review a --no-review', { review: [] }],
  ['--no-review --review a', { review: ['a'] }],
  ['--sandbox', { sandbox: true }],
  ['--offline-checks --sandbox', { sandbox: { network: false } }],
])('the flags %s set their keys, and no others', (line, keys) => {
  expect(parseFlags(line)).toEqual({ budget: {}, ...keys });
});

test('an error names the flag of its key', () => {
  expect(() => validateGoal(parseFlags('--max-agent-time 5'), locateByFlag)).toThrow(
    /^--max-agent-time: expected a duration/,
  );
});

test('a goal gets the defaults that help shows', () => {
  const roles = resolveRoles({}, () => 'cmd:true');
  expect(resolveGoal({}, roles, false)).toMatchObject({
    budget: { turns: 10, patience: 5, timeMs: 7_200_000, tokens: 5e6, costUsd: 20, files: 200, lines: 20_000 },
    turnTimeoutMs: 1_800_000,
    checkTimeoutMs: 900_000,
    idleTimeoutMs: 900_000,
    onLimit: 'wait',
    maxWaitMs: 19_800_000,
  });
  expect(findCommand('goal').helpInformation()).toMatch(/--idle-timeout <duration> [^-]*\(default:\s+15m\)/);
  expect(findCommand('resume').helpInformation()).not.toContain('(default:');
});

test('a ladder is split at a comma before an agent, and not at a comma inside a command', () => {
  expect(validateGoal({ agent: 'cmd:echo a, b, gemini:flash,claude' }).agent).toEqual([
    'cmd:echo a, b',
    'gemini:flash',
    'claude',
  ]);
});
