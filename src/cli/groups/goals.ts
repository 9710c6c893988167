// The commands that start, steer and stop a run.
import type { Command } from 'commander';
import { addAllGoalFlags, addGoalFlags, type CommandOptions } from '../flags.ts';
import { load } from '../load.ts';
import { addCommand } from './add-command.ts';

export const GOAL_EXAMPLE = `
Example:
  pawl goal "Make the parser tests pass"
  pawl land ID`;

const EXIT_CODES = `
Exit codes: 0 met, 1 not met, 2 bad input, 3 needs a person, 130 stopped.`;

export function addGoalCommands(pawl: Command): void {
  const goal = addCommand(pawl, 'goal [text]', 'run an agent on a goal, in a separate worktree', {
    personOnly: true,
    detaches: true,
  })
    .option('--file <path>', 'a goal file: keys in front matter, the text below')
    .option('--from <run|ref>', 'start from this run’s work, or from this branch or commit')
    .option('--issue <number>', 'take the goal from this issue on GitHub or Gitea')
    .option('--open-pr', 'open a pull request when the goal is met')
    .option('--upstream', 'the issue and the pull request are in the repository that origin is a fork of')
    .option('--queue', 'only put the goal in To do; pawl resume starts it')
    .option('--fleet', 'run it on the fleet’s workers, and show its progress')
    .option('--send-uncommitted', 'with --fleet: push your uncommitted work to origin too')
    .option('-y, --yes', 'ask no questions after the baseline')
    .allowExcessArguments()
    .addHelpText('after', `${GOAL_EXAMPLE}\n${EXIT_CODES}`)
    .action(async (_, options: CommandOptions, { args }: Command) => (await load.goal()).goal(args, options));
  addAllGoalFlags(goal);

  addCommand(pawl, 'watch [id]', 'show all runs, or one, as they go on')
    .option('--here', 'only the runs of this checkout')
    .action(async (id: string | undefined, options: CommandOptions) => (await load.wait()).watch(id, options));

  addCommand(pawl, 'wait <id...>', 'wait until runs have ended')
    .addHelpText('after', `${EXIT_CODES} With several runs, that of the first which is not 0.`)
    .action(async (ids: string[], options: CommandOptions) => (await load.wait()).wait(ids, options));

  addCommand(pawl, 'stop <id...>', 'stop runs and keep their work', { personOnly: true }).action(
    async (ids: string[], options: CommandOptions) => (await load.goal()).stop(ids, options),
  );

  const resume = addCommand(pawl, 'resume <id...>', 'continue runs that are unmet, interrupted or queued', {
    drivesRuns: true,
    detaches: true,
  })
    .option('--note <text>', 'an answer or a hint for the next turns')
    .addHelpText('after', EXIT_CODES)
    .action(async (ids: string[], options: CommandOptions) => (await load.goal()).resume(ids, options));
  addGoalFlags(resume, ['env', 'unprotect']);
  addGoalFlags(resume.optionsGroup('Budget (new totals for the whole run):'), ['budget'], { showDefaults: false });

  addCommand(pawl, 'note <id> <text>', 'send a note to every later turn of an active run').action(
    async (id: string, text: string, options: CommandOptions) => (await load.steer()).note(id, text, options),
  );

  addCommand(pawl, 'takeover <id>', 'pause a run and work in its worktree yourself')
    .option('--shell', 'open a shell instead of the run’s agent')
    .addHelpText('after', '\nTo hand the run back: pawl resume ID')
    .action(async (id: string, options: CommandOptions) => (await load.steer()).takeover(id, options));

  addCommand(pawl, 'plan <id>', 'show or change a run’s plan')
    .option('--edit', 'open the plan in $EDITOR')
    .option('--set <file>', 'replace the plan with a YAML or JSON file, or - for stdin')
    .action(async (id: string, options: CommandOptions) => (await load.steer()).plan(id, options));
}
