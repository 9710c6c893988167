// The commands that run and inspect a fleet.
import type { Command } from 'commander';
import { type CommandOptions, collect } from '../flags.ts';
import { load } from '../load.ts';
import { addCommand } from './add-command.ts';

export function addFleetCommands(pawl: Command): void {
  addCommand(pawl, 'worker', 'join the fleet as a worker', { personOnly: true, drivesRuns: true })
    .option('--runs <n>', 'how many runs the worker takes at once (default: 4)')
    .option('--name <name>', 'the worker’s name (default: the machine’s)')
    .option('--drain <duration>', 'after SIGTERM, how long the current steps may continue (default: 5m)')
    .option('--agent <cli>', 'offer only this CLI (default: all on PATH) …', collect)
    .addHelpText('after', '\nPAWL_TEMPORAL_ADDRESS and PAWL_DATABASE_URL say which fleet to join.')
    .action(async (options: CommandOptions) => (await load.fleet()).worker(options));

  const fleet = addCommand(pawl, 'fleet', 'list the fleet’s workers and repositories').action(
    async (options: CommandOptions) => (await load.fleet()).status(options),
  );

  addCommand(fleet, 'add', 'have the fleet fire this repository’s loops').action(async (_, self: Command) =>
    (await load.fleet()).register(true, self.optsWithGlobals()),
  );

  addCommand(fleet, 'remove', 'have the fleet stop firing this repository’s loops').action(async (_, self: Command) =>
    (await load.fleet()).register(false, self.optsWithGlobals()),
  );
}
