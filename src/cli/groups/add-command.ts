import type { Command } from 'commander';
import { GOAL_KEYS } from '../../config/goal/keys.ts';
import { load } from '../load.ts';

interface CommandTraits {
  /**
   * The command starts or ends work, or writes outside a worktree, so it is refused inside a run. Commands that make a
   * person's decision, such as `approve`, do that check in their own code.
   */
  personOnly?: true;
  /** The command drives runs whose goal is not on its command line. It gets an `--unconfined` flag for those runs. */
  drivesRuns?: true;
  /** The command gets a `--detach` flag. */
  detaches?: true;
}

/**
 * Adds a command, with `--json`. A parent command takes `--json` wherever it is on the line, so the action of a
 * subcommand must read its options with `optsWithGlobals()`.
 */
export function addCommand(parent: Command, usage: string, summary: string, traits: CommandTraits = {}): Command {
  const command = parent.command(usage).description(summary).option('--json', 'print one JSON value on stdout');
  const prefix = parent.parent ? `pawl ${parent.name()}` : 'pawl';
  command.showHelpAfterError(`For its flags: ${prefix} ${command.name()} --help`);
  if (traits.detaches) command.option('-d, --detach', 'go on in the background, and return at once');
  if (traits.drivesRuns) {
    command.option('--unconfined', GOAL_KEYS.unconfined.help).hook('preAction', () => {
      // A variable also reaches the processes that this process starts for its runs.
      if (command.opts().unconfined) process.env.PAWL_UNCONFINED = '1';
    });
  }
  if (traits.personOnly) {
    command.hook('preAction', async () => (await load.requireUser()).requirePersonFor(command.name()));
  }
  return command;
}
