// The flags that set goal keys. They come from the table in config/goal/keys.ts.

import type { Command } from 'commander';
import { CLI_CHOICES } from '../config/goal/agent-spec.ts';
import type { BudgetInput, GoalInput } from '../config/goal/input.ts';
import {
  BUDGET_KEYS,
  describeDefault,
  type FlagGroup,
  GOAL_KEYS,
  type GoalKey,
  type KeyFlag,
} from '../config/goal/keys.ts';
import { InputError } from '../core/shared/errors.ts';
import { formatList, oneLine } from '../core/shared/text.ts';

/** The flags that were given, as commander names them: `--max-turns` is `maxTurns`. */
export type CommandOptions = Record<string, unknown>;

type KeyName = keyof GoalInput | `budget.${keyof BudgetInput}`;

interface GoalFlag extends KeyFlag {
  keyName: string;
  key: GoalKey;
}

/** The sections of `pawl goal --help`, in order. */
const HEADINGS: Record<FlagGroup, string> = {
  proof: 'What proves the goal (… may be repeated):',
  agents: `Agents (${CLI_CHOICES}[:MODEL], acp:COMMAND, cmd:COMMAND; commas make a ladder):`,
  large: 'Large and open-ended goals:',
  scope: 'Scope:',
  confinement: 'Confinement (by default your checkout is read-only, and credentials are hidden):',
  budget: 'Budget:',
};

const BUDGET_PREFIX = 'budget.';
const BUDGET_FLAGS = listFlags(BUDGET_KEYS, BUDGET_PREFIX);
const GOAL_FLAGS = [...BUDGET_FLAGS, ...listFlags(GOAL_KEYS, '')];

function listFlags(keys: Record<string, GoalKey>, prefix: string): GoalFlag[] {
  return Object.entries(keys).flatMap(([name, key]) =>
    (key.flags ?? []).map((flag) => ({ ...flag, keyName: prefix + name, key })),
  );
}

/** Adds the flags of all goal keys, under their headings, but for those of the groups in `except`. */
export function addAllGoalFlags(command: Command, except: readonly FlagGroup[] = []): void {
  for (const [group, heading] of Object.entries(HEADINGS)) {
    if (except.includes(group as FlagGroup)) continue;
    command.optionsGroup(heading);
    for (const flag of GOAL_FLAGS) {
      if (flag.group === group) addGoalFlag(command, flag, true);
    }
  }
}

/**
 * Adds the flags of these keys. `budget` means all keys of the budget. Turn `showDefaults` off for a command that
 * changes an existing goal, where a flag that is not given leaves the goal's value as it is.
 */
export function addGoalFlags(command: Command, keys: readonly KeyName[], { showDefaults = true } = {}): void {
  for (const name of keys) {
    const flags = name === 'budget' ? BUDGET_FLAGS : GOAL_FLAGS.filter(({ keyName }) => keyName === name);
    for (const flag of flags) addGoalFlag(command, flag, showDefaults);
  }
}

function addGoalFlag(command: Command, { usage, repeatable, preset, key }: GoalFlag, showDefault: boolean): void {
  if (preset) {
    command.option(usage, preset.help);
    return;
  }
  const shownDefault = showDefault && describeDefault(key);
  const help = shownDefault ? `${key.help} (default: ${shownDefault})` : key.help;
  if (repeatable) command.option(usage, `${help} …`, collect);
  else command.option(usage, help);
}

/** Commander's parser for a flag that may be repeated: it gathers the values in a list. */
export function collect(value: string, earlier: unknown): unknown[] {
  return Array.isArray(earlier) ? [...earlier, value] : [value];
}

/** The goal keys that the given flags set. Their values are not yet validated: that is done as for a file. */
export function readGoalFlags(options: CommandOptions): GoalInput {
  const input: Record<string, unknown> = {};
  const budget: Record<string, unknown> = {};
  for (const flag of GOAL_FLAGS) {
    const value = readFlag(options, flag);
    if (value === undefined) continue;
    if (flag.keyName.startsWith(BUDGET_PREFIX)) budget[flag.keyName.slice(BUDGET_PREFIX.length)] = value;
    else input[flag.keyName] = value;
  }
  return { ...input, budget };
}

/** The value that one flag gives to its key, or undefined if the flag was not given. */
function readFlag(options: CommandOptions, { usage, preset }: GoalFlag): unknown {
  const optionName = flagName(usage)
    .replace(/^--(no-)?/, '')
    .replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
  const value = options[optionName];
  if (!preset) return value;
  // Commander reports `--no-x` as `x: false`.
  const isGiven = usage.startsWith('--no-') ? value === false : value === true;
  return isGiven ? preset.value : undefined;
}

/** Names a key by its flag, for an error message. */
export function locateByFlag(path: readonly PropertyKey[]): string {
  const name = path.filter((part) => typeof part === 'string').join('.');
  const flag = GOAL_FLAGS.find(({ keyName }) => keyName === name);
  return flag ? flagName(flag.usage) : 'goal';
}

function flagName(usage: string): string {
  return usage.replace(/ .*/, '');
}

/** The goal's text among a command's arguments. */
export function onlyText([text, ...extraArguments]: readonly string[]): string | undefined {
  if (extraArguments.length > 0) {
    const words = formatList(
      extraArguments.map((word) => `"${oneLine(word, 40)}"`),
      3,
    );
    throw new InputError(
      `Expected one goal, and found ${words} after it. Put the goal, each command and each glob in quotes, and repeat a flag to give it several values.`,
    );
  }
  return text;
}
