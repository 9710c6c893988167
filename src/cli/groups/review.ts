// The commands that show what runs did, and that accept or reject their work.

import type { Command } from 'commander';
import type { CommandOptions } from '../flags.ts';
import { addAllGoalFlags } from '../flags.ts';
import { load } from '../load.ts';
import { addCommand } from './add-command.ts';

const TURN_HELP = 'the change as it was after this turn (default: the best turn)';

const CHECK_HELP = `
Examples:
  pawl check                 your uncommitted work
  pawl check --base main     and your commits since main
  pawl check --pr 12

Settings come from the base. Of the agents’ flags, only --verifier applies without --fix.
Exit codes: 0 met, 1 failed, 2 bad input, 3 needs a person, 130 stopped.`;

export function addReviewCommands(pawl: Command): void {
  const check = addCommand(pawl, 'check [text]', 'run the proof on a change that pawl did not make', {
    personOnly: true,
  })
    .option('--base <ref>', 'judge the change since its merge base with this (default: HEAD)')
    .option('--head <ref>', 'judge this branch or commit (default: the checkout as it stands)')
    .option('--pr <number>', 'judge this pull request')
    .option('--fork', 'the code is a stranger’s: run it only in the sandbox, with none of your files or variables')
    .option('--file <path>', 'a goal file: keys in front matter, the text below')
    .option('--format <name>', 'print markdown, sarif or annotations (for GitHub Actions)')
    .option('--summary <path>', 'also append the Markdown report to this file')
    .option('--again', 'judge it even if this very change has been judged')
    .option('--fix', 'if it fails, have an agent fix it')
    .allowExcessArguments()
    .addHelpText('after', CHECK_HELP)
    .action(async (_, options: CommandOptions, { args }: Command) => (await load.check()).check(args, options));
  addAllGoalFlags(check, ['large']);

  addCommand(pawl, 'runs', 'list runs, newest first')
    .option('--here', 'only the runs of this checkout')
    .option('--loop <name>', 'only the runs of this loop')
    .option('--children', 'also candidates, features, children and landings')
    .option('--limit <n>', 'at most this many (default: 20, or 200 with --json)')
    .option('--all', 'with no limit')
    .action(async (options: CommandOptions) => (await load.show()).runs(options));

  addCommand(pawl, 'show <id>', 'show a run: its turns, its failures and its proof').action(
    async (id: string, options: CommandOptions) => (await load.show()).show(id, options),
  );

  addCommand(pawl, 'logs <id>', 'print the output of a run’s agents and checks')
    .option('-f, --follow', 'keep printing until the run ends')
    .option('--turn <n>', 'only this turn')
    .option('--prompts', 'include the prompts')
    .action(async (id: string, options: CommandOptions) => (await load.show()).logs(id, options));

  addCommand(pawl, 'diff <id>', 'print a run’s change')
    .option('--turn <n>', TURN_HELP)
    .option('--only', 'only what that turn changed, without the earlier turns')
    .option('--stat', 'only the files and their line counts')
    .action(async (id: string, options: CommandOptions) => (await load.diffApply()).diff(id, options));

  addCommand(pawl, 'apply <id>', 'bring a run’s change into your checkout, unstaged', { personOnly: true })
    .option('--turn <n>', TURN_HELP)
    .action(async (id: string, options: CommandOptions) => (await load.diffApply()).apply(id, options));

  addCommand(pawl, 'approve <id...>', 'accept waiting work and actions, or a loop’s result', {
    drivesRuns: true,
    detaches: true,
  })
    .option('--seen <time>', 'only if the run’s updatedAt is still this time')
    .action(async (ids: string[], options: CommandOptions) => (await load.goal()).approve(ids, options));

  addCommand(pawl, 'reject <id...>', 'reject waiting work and actions, or a result')
    .option('--reason <text>', 'why; it is stored with the run')
    .action(async (ids: string[], options: CommandOptions) => (await load.goal()).reject(ids, options));
}
