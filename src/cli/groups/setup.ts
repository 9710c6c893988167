// The commands for trying pawl, checking a machine or a repository, and cleaning up.
import { type Command, Option } from 'commander';
import { addGoalFlags, type CommandOptions, collect } from '../flags.ts';
import { load } from '../load.ts';
import { addCommand } from './add-command.ts';

export function addSetupCommands(pawl: Command): void {
  addCommand(pawl, 'demo', 'watch a run on a small sample repository', { personOnly: true, drivesRuns: true })
    .option('--board', 'show the board, with scripted agents at work')
    .option('--babysitter', 'a loop fixes a failing pull request, on a simulated GitHub')
    .option('--agent <spec>', 'a real agent instead of the scripted one')
    .action(async (options: CommandOptions) => (await load.demo()).demo(options));

  addCommand(pawl, 'doctor', 'check that pawl has everything it needs')
    .option('--check [command]', 'also run the project’s checks, or this command, in a worktree')
    .action(async (options: CommandOptions) => (await load.doctor()).doctor(options));

  const audit = addCommand(pawl, 'audit', 'rate how well the checks catch planted faults', {
    drivesRuns: true,
  })
    .option('--faults <n>', 'faults to plant (default: 8)')
    .option('--max-time <duration>', 'plant no more faults after this long (default: 10m)')
    .option('--live', 'also run the live checks, with no wait and no retry')
    .option('--check <command>', 'audit this check, instead of the configured or usual ones …', collect)
    .option('--sandbox', 'run every command in the sandbox')
    .action(async (options: CommandOptions) => (await load.audit()).audit(options));
  addGoalFlags(audit, ['checkTimeout', 'setup']);

  addCommand(pawl, 'mcp', 'serve pawl’s tools to a coding agent, on stdio').action(async () =>
    (await load.mcp()).mcp(),
  );

  pawl
    .command('hook', { hidden: true })
    .description('answer a hook of the plugin, with its input on stdin')
    .option('--seconds <n>', 'answer within this time', '540')
    .action(async (options: CommandOptions) => (await load.hook()).hook(options));

  addCommand(pawl, 'completion [shell]', 'print the completion script for bash, zsh or fish')
    .addOption(new Option('--words', 'print what may follow these words').hideHelp())
    .allowExcessArguments()
    .addHelpText('after', '\nIn ~/.bashrc: source <(pawl completion bash)')
    .action(async (_, options: CommandOptions, { args }: Command) =>
      (await load.completion()).completion(args, options, pawl),
    );

  addCommand(pawl, 'gc', 'clear idle worktrees, old logs and landed branches', { personOnly: true })
    .option('--older-than <duration>', 'the age at which logs are removed, and a fleet’s checkpoints on origin', '14d')
    .option('--results', 'in a fleet, also remove old results that are only on origin')
    .option('--dry-run', 'only list what would be removed')
    .action(async (options: CommandOptions) => (await load.gc()).gc(options));
}
