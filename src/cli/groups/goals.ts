// The commands that start, steer and stop a run.
import type { Command } from 'commander';
import { addAllGoalFlags, addGoalFlags, type CommandOptions } from '../flags.ts';
import { load } from '../load.ts';
import { addCommand } from './add-command.ts';

export const GOAL_EXAMPLE = `
Example:
  pawl goal "Make the parser tests pass" --check "npm test"`;

const EXIT_CODES = `
Exit codes: 0 met, 1 not met, 2 bad input, 3 needs a person, 130 stopped.`;

export function addGoalCommands(pawl: Command): void {
  const goal = addCommand(pawl, 'goal [text]', 'run an agent on a goal, in a separate worktree', {
    personOnly: true,
  })
    .option('--file <path>', 'a goal file: keys in front matter, the text below')
    .option('--issue <number>', 'take the goal from this issue on GitHub')
    .option('--open-pr', 'open a pull request when the goal is met')
    .option('--queue', 'only put the goal in To do; pawl resume starts it')
    .option('--fleet', 'run it on the fleet’s workers, and show its progress')
    .option('--send-uncommitted', 'with --fleet: push your uncommitted work to origin too')
    .option('--detach', 'with --fleet: do not wait for the run')
    .option('-y, --yes', 'ask no questions after the baseline')
    .allowExcessArguments()
    .addHelpText('after', `${GOAL_EXAMPLE}\n${EXIT_CODES}`)
    .action(async (_, options: CommandOptions, { args }: Command) => (await load.goal()).goal(args, options));
  addAllGoalFlags(goal);

  addCommand(pawl, 'stop <id>', 'stop a run and keep its work', { personOnly: true }).action(
    async (id: string, options: CommandOptions) => (await load.goal()).stop(id, options),
  );

  const resume = addCommand(pawl, 'resume <id>', 'continue a run that is unmet, interrupted or queued', {
    drivesRuns: true,
  })
    .option('--note <text>', 'an answer or a hint for the next turns')
    .addHelpText('after', EXIT_CODES)
    .action(async (id: string, options: CommandOptions) => (await load.goal()).resume(id, options));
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
