// The commands that create, fire and control loops.

import type { Command } from 'commander';
import { addGoalFlags, type CommandOptions, collect } from '../flags.ts';
import { load } from '../load.ts';
import { addCommand } from './add-command.ts';

export function addLoopCommands(pawl: Command): void {
  addInit(pawl);

  addCommand(pawl, 'loops [name]', 'list the loops with their records, or show one').action(
    async (name: string | undefined, options: CommandOptions) => (await load.loops()).loops(name, options),
  );

  addCommand(pawl, 'fire <name>', 'fire a loop once, now', { personOnly: true, drivesRuns: true })
    .option('--until-empty', 'fire again until its source lists nothing that is left to try')
    .action(async (name: string, options: CommandOptions) => (await load.fire()).fire(name, options));

  addCommand(pawl, 'tick', 'fire the loops that are due, then exit', { personOnly: true, drivesRuns: true }).action(
    async (options: CommandOptions) => (await load.fire()).tick(options),
  );

  addCommand(pawl, 'serve [repository...]', 'serve the board, run the loops, and receive webhooks', {
    personOnly: true,
    drivesRuns: true,
  })
    .option('--port <n>', 'the port, or 0 for any (default: 7295, or the next free)')
    .option('--host <address>', 'where to listen', '127.0.0.1')
    .option('--public-url <address>', 'the address of a proxy in front of it, such as https://pawl.example.com')
    .option('--token <name>', 'also print a link whose decisions are recorded under this name …', collect)
    .option('--revoke', 'revoke the tokens of earlier starts')
    .action(async (folders: string[], options: CommandOptions) => (await load.serve()).serve(folders, options));

  addEvery(pawl);

  addCommand(pawl, 'cancel <name>', 'end a quick loop', { personOnly: true }).action(
    async (name: string, options: CommandOptions) => (await load.loops()).cancel(name, options),
  );

  addCommand(pawl, 'pause [name]', 'keep a loop, or every loop, from starting runs', { personOnly: true })
    .option('--stop', 'also stop the active runs, until the pause ends')
    .action(async (name: string | undefined, options: CommandOptions) => (await load.loops()).pause(name, options));

  addCommand(pawl, 'unpause [name]', 'end a pause, or restore a level that a loop lost').action(
    async (name: string | undefined, options: CommandOptions) => (await load.loops()).unpause(name, options),
  );

  addCommand(pawl, 'memory <name>', 'show or change what a loop remembers')
    .option('--add <text>', 'add a note that every run gets')
    .option('--edit', 'open the memory in $EDITOR')
    .option('--set <file>', 'replace the memory with a file, or - for stdin')
    .option('--clear', 'empty the memory')
    .action(async (name: string, options: CommandOptions) => (await load.loops()).memory(name, options));

  addCommand(pawl, 'cost [name]', 'estimate each loop’s likely and worst daily cost').action(
    async (name: string | undefined, options: CommandOptions) => (await load.cost()).cost(name, options),
  );

  addCommand(pawl, 'state <action> <file>', 'restore or save the state in GitHub Actions', {
    personOnly: true,
  })
    .option('--ran-before', 'for restore: this is not the first job, so a missing file is a loss')
    .option('--accept-loss', 'for restore: go on with an older state, or with none')
    .action(async (action: string, file: string, options: CommandOptions) =>
      (await load.state()).state(action, file, options),
    );
}

function addInit(pawl: Command): void {
  addCommand(pawl, 'init [pattern]', 'add a ready-made loop, or a service that runs loops')
    .option('--pattern <name>', 'the pattern, instead of the argument; see --list (default: daily-triage)')
    .option('--check <command>', 'the test command (default: the project’s own)')
    .option('--agent <spec>', 'the agent (default: the first on PATH)')
    .option('--branch <name>', 'the main branch (default: origin’s default branch)')
    .option('--url <address>', 'for deploy-verifier: the endpoint to check')
    .option('--contains <text>', 'for deploy-verifier: text that the response must contain')
    .option('--slack <channel>', 'for feedback-clusters: the id of a channel to read too')
    .option('--no-sandbox', 'no sandbox, even if the loop edits code based on text from outside people')
    .option('-y, --yes', 'ask no questions')
    .option('--list', 'list the patterns')
    .option('--service <systemd|launchd|actions>', 'write a unit for Linux or macOS, or a workflow for GitHub Actions')
    .option('--print', 'print the file, and write nothing')
    .option('--force', 'overwrite an existing file')
    .addHelpText('after', '\nExample:\n  pawl init pr-babysitter')
    .action(async (pattern: string | undefined, options: CommandOptions) => (await load.init()).init(pattern, options));
}

function addEvery(pawl: Command): void {
  const every = addCommand(pawl, 'every <interval> [text]', 'make a quick loop that reports, for seven days', {
    personOnly: true,
  })
    .option('--name <name>', 'the loop’s name (default: from the text)')
    .option('--source <command>', 'prints the loop’s items (default: each fire is one item)')
    .option('--expires <when>', 'a duration or a date (default: 7d)')
    .option('--daily-tokens <n>', 'tokens a day (default: 1M)')
    .option('--daily-cost <dollars>', 'dollars a day (default: 20, and no cap under a subscription)')
    .allowExcessArguments()
    .addHelpText('after', '\nExample:\n  pawl every 30m "Tell me if the build is red"')
    .action(async (interval: string, _, options: CommandOptions, { args }: Command) =>
      (await load.loops()).every(interval, args.slice(1), options),
    );
  // Only these goal keys mean something to a run that reports and edits nothing.
  addGoalFlags(every.optionsGroup('For each run:'), [
    'checks',
    'constraints',
    'agent',
    'skills',
    'context',
    'setup',
    'env',
    'expose',
    'unconfined',
    'sandbox',
    'budget.time',
    'budget.tokens',
    'budget.cost',
    'turnTimeout',
  ]);
}
