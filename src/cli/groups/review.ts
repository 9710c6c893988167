// The commands that show what runs did, and that accept or reject their work.
import type { Command } from 'commander';
import type { CommandOptions } from '../flags.ts';
import { load } from '../load.ts';
import { addCommand } from './add-command.ts';

const TURN_HELP = 'the change as it was after this turn (default: the best turn)';

export function addReviewCommands(pawl: Command): void {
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
