// What may come next on a command line, from the declarations of the commands.

import type { Command } from 'commander';
import { EXIT_CODES } from '../../core/journal/ending.ts';
import { oneLine } from '../../core/shared/text.ts';
import type { RunResult } from '../../core/views/result.ts';
import { runTitle } from '../view/runs.ts';

export type Candidate = readonly [word: string, description: string];

/** The runs that each command is for. Any other command that takes an id is for all runs. */
const SUITS: Record<string, (run: RunResult) => boolean> = {
  land: ({ outcome, landed }) => outcome === 'met' && !landed,
  pr: ({ outcome, landed }) => outcome === 'met' && !landed,
  approve: ({ approval, loop, opinion, outcome }) =>
    approval !== undefined || (loop !== undefined && outcome !== null && !opinion),
  resume: ({ outcome, state }) => (outcome ? EXIT_CODES[outcome] !== 0 : state === 'interrupted' || state === 'queued'),
  revise: ({ outcome }) => outcome !== null,
  stop: ({ outcome }) => outcome === null,
  note: ({ outcome }) => outcome === null,
  wait: ({ outcome }) => outcome === null,
};

export interface Known {
  runs(): Promise<RunResult[]>;
  loops(): Promise<string[]>;
}

/** `words` come after `pawl`, and the last is the one that is being typed. */
export async function findCandidates(program: Command, words: readonly string[], known: Known): Promise<Candidate[]> {
  const typed = words.at(-1) ?? '';
  const earlier = words.slice(0, -1);
  const all = await candidatesAfter(program, earlier, typed.startsWith('-'), known);
  return all.filter(([word]) => word.startsWith(typed) && !earlier.includes(word));
}

async function candidatesAfter(
  command: Command,
  words: readonly string[],
  wantsFlag: boolean,
  known: Known,
): Promise<Candidate[]> {
  const inner = command.commands.find((each) => each.name() === words[0]);
  if (inner) return candidatesAfter(inner, words.slice(1), wantsFlag, known);
  const takesValue = (word: string | undefined): boolean =>
    command.options.some(({ long, required }) => required && long === word);
  const last = words.at(-1);
  if (takesValue(last)) {
    if (last === '--loop') return loopNames(known);
    return last === '--from' ? runIds('revise', known) : [];
  }
  if (wantsFlag)
    return command.options.flatMap(({ long, description, hidden }) =>
      long && !hidden ? [[long, description] as const] : [],
    );
  const position = words.filter((word, at) => !word.startsWith('-') && !takesValue(words[at - 1])).length;
  const subcommands =
    position === 0 ? command.commands.map((each): Candidate => [each.name(), each.description()]) : [];
  const { registeredArguments } = command;
  const argument = registeredArguments[position] ?? registeredArguments.find(({ variadic }) => variadic);
  if (argument?.name() === 'id') return runIds(command.name(), known);
  return argument?.name() === 'name' || argument?.name() === 'loop'
    ? [...subcommands, ...(await loopNames(known))]
    : subcommands;
}

async function runIds(command: string, known: Known): Promise<Candidate[]> {
  const runs = (await known.runs()).filter(SUITS[command] ?? ((): boolean => true));
  return runs.map((run) => [run.id, `${run.outcome ?? run.state}: ${oneLine(runTitle(run), 60)}`]);
}

/** A shell would read some characters of a file's name as its own syntax. */
async function loopNames(known: Known): Promise<Candidate[]> {
  return (await known.loops()).filter((name) => /^[\w.-]+$/.test(name)).map((name) => [name, 'loop']);
}
