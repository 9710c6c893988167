// The `pawl` command. Each file in groups/ declares the commands and flags of one section of `pawl --help`.

import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addFleetCommands } from './groups/fleet.ts';
import { addGoalCommands, GOAL_EXAMPLE } from './groups/goals.ts';
import { addLandingCommands } from './groups/landing.ts';
import { addLearningCommands } from './groups/learning.ts';
import { addLoopCommands } from './groups/loops.ts';
import { addReviewCommands } from './groups/review.ts';
import { addSetupCommands } from './groups/setup.ts';

export function createProgram(): Command {
  const pawl = new Command('pawl')
    .description('Runs a coding agent on a goal until the goal’s checks pass. pawl runs the checks itself.')
    .version(manifest.version)
    .addHelpText('after', GOAL_EXAMPLE)
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error: /, 'pawl: ')) })
    // Every command has options, so "[options]" on each line would only take room from the descriptions.
    .configureHelp({ subcommandTerm: (command) => `${command.name()} ${describeArguments(command)}`.trim() })
    .exitOverride();
  addGoalCommands(pawl.commandsGroup('Run a goal:'));
  addReviewCommands(pawl.commandsGroup('Review the work:'));
  addLandingCommands(pawl.commandsGroup('Get it merged:'));
  addLoopCommands(pawl.commandsGroup('Run loops:'));
  addLearningCommands(pawl.commandsGroup('Learn from past runs:'));
  addFleetCommands(pawl.commandsGroup('Run on several machines:'));
  addSetupCommands(pawl.commandsGroup('Set up and maintain:'));
  // Without this call, commander lists `help` in a section of its own.
  return pawl.helpCommand(true);
}

function describeArguments(command: Command): string {
  const words = command.registeredArguments.map((argument) => {
    const name = argument.variadic ? `${argument.name()}...` : argument.name();
    return argument.required ? `<${name}>` : `[${name}]`;
  });
  return words.join(' ');
}
