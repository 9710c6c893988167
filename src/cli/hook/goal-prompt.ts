// Reads the prompt with which a person sets, shows or clears the goal of a conversation.

import { Command, CommanderError } from 'commander';
import type { GoalInput } from '../../config/goal/input.ts';
import { validateGoal } from '../../config/parse/validate.ts';
import { InputError } from '../../core/shared/errors.ts';
import type { CommandOptions } from '../flags.ts';
import { addAllGoalFlags, locateByFlag, onlyText, readGoalFlags } from '../flags.ts';

export type GoalPrompt = { kind: 'show' | 'clear' } | { kind: 'set'; file?: string; given: GoalInput };

/** Claude Code names a plugin's skill with a slash, and Codex with a dollar sign. Codex's app makes a link of that. */
const COMMAND = /^\s*(?:[/$]pawl:goal|\[\$pawl:goal\]\([^)]*\))(?=\s|$)/;

/** Undefined for any other prompt. */
export function readGoalPrompt(prompt: string): GoalPrompt | undefined {
  if (!COMMAND.test(prompt)) return undefined;
  const rest = prompt.replace(COMMAND, '').trim();
  if (/^(|status|show|help|--help|\?)$/i.test(rest)) return { kind: 'show' };
  if (/^(clear|stop|off|cancel)$/i.test(rest)) return { kind: 'clear' };

  const command = new Command().option('--file <path>').allowExcessArguments().exitOverride().helpOption(false);
  command.configureOutput({ outputError: () => {} });
  addAllGoalFlags(command, ['large']);
  const { text, flags } = splitAtFlags(rest, command);
  try {
    command.parse(shellWords(flags), { from: 'user' });
  } catch (error) {
    throw error instanceof CommanderError ? new InputError(error.message.replace(/^error: /, '')) : error;
  }
  const options: CommandOptions = command.opts();
  const given = { ...readGoalFlags(options), text: onlyText([...(text ? [text] : []), ...command.args]) };
  validateGoal(given, locateByFlag);
  return { kind: 'set', file: options.file as string | undefined, given };
}

/** People type the goal as prose, with apostrophes and no quotes. So it is taken as it is, up to the first of pawl's flags. */
function splitAtFlags(typed: string, { options }: Command): { text: string; flags: string } {
  const quoted = /^["“]([^"“”]*)["”](?=\s+--|$)/.exec(typed);
  if (quoted) return { text: quoted[1] ?? '', flags: typed.slice(quoted[0].length) };
  const isFlag = ([word]: RegExpMatchArray): boolean => options.some(({ long }) => long === word);
  const at = [...typed.matchAll(/(?<=^|\s)--[a-z-]+(?=[\s=]|$)/g)].find(isFlag)?.index ?? typed.length;
  return { text: typed.slice(0, at).trim(), flags: typed.slice(at) };
}

/** A word, in which parts may be in quotes. Nothing is expanded. */
const WORD = /(?:"(?:\\.|[^"\\])*"|“[^”]*”|'[^']*'|[^\s"'“])+/gs;
const QUOTED_PART = /"((?:\\.|[^"\\])*)"|“([^”]*)”|'([^']*)'/gs;

function shellWords(flags: string): string[] {
  if (flags.replace(WORD, '').trim() !== '')
    throw new InputError(
      'A quote among the flags is not closed. If the goal itself names a flag, put the goal in double quotes.',
    );
  const unquoted = (_: string, double?: string, curly?: string, single?: string): string =>
    double?.replace(/\\(["\\])/g, '$1') ?? curly ?? single ?? '';
  return (flags.match(WORD) ?? []).map((word) => word.replace(QUOTED_PART, unquoted));
}
