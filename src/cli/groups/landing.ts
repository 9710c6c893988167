// The commands that take finished work further.

import type { Command } from 'commander';
import type { CommandOptions } from '../flags.ts';
import { addGoalFlags } from '../flags.ts';
import { load } from '../load.ts';
import { addCommand } from './add-command.ts';

const LAND_HELP = `
The branch only moves to a commit on which the checks of all the runs pass. A run that conflicts, or
fails with the others, goes back to its agent. Exit codes: 0 all landed, 1 some did not, 2 bad input.`;

export function addLandingCommands(pawl: Command): void {
  const revise = addCommand(pawl, 'revise <id> <text>', 'ask for more work on a run that has ended', {
    drivesRuns: true,
    detaches: true,
  }).action(async (id: string, text: string, options: CommandOptions) => (await load.goal()).revise(id, text, options));
  addGoalFlags(revise, ['env', 'unprotect']);
  addGoalFlags(revise.optionsGroup('Budget of this revision (default: as much as the goal had):'), ['budget'], {
    showDefaults: false,
  });

  addCommand(pawl, 'land <id...>', 'commit met runs to a branch, and prove them together', {
    drivesRuns: true,
    detaches: true,
  })
    .option('--onto <branch>', 'the branch (default: the one that is checked out)')
    .option('--push', 'move the branch on origin too')
    .addHelpText('after', LAND_HELP)
    .action(async (ids: string[], options: CommandOptions) => (await load.land()).land(ids, options));

  addCommand(pawl, 'pr <id>', 'open a pull request for a met run', { drivesRuns: true })
    .option('--onto <branch>', 'its base (default: the branch that is checked out, or origin’s default)')
    .option('--upstream', 'open it in the repository that origin is a fork of')
    .action(async (id: string, options: CommandOptions) => (await load.land()).pr(id, options));
}
