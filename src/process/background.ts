// Commands that keep running beside those of a run. Each has a mark of its own, because a scope ends every process with
// its mark after each command.

import { shellQuote } from '../core/shared/text.ts';
import { type CommandLaunch, type Exit, openScope } from './scope.ts';
import { hasBash } from './shell.ts';
import { spawnDetached } from './spawn-detached.ts';
import type { Env } from './which.ts';

/** Shell code that waits until it is ended. */
export const WAIT_FOR_EVER = 'exec sleep 2000000000';

/** The time that a server gets to shut down. A database that is killed leaves its shared memory behind. */
export const SHUTDOWN_MS = 3000;

export interface BackgroundCommand {
  exited: Promise<Exit>;
  /** Ends the command, and every process that it started. */
  end(): Promise<void>;
}

export function startInBackground(launch: Omit<CommandLaunch, 'signal'>, mark: string): BackgroundCommand {
  const scope = openScope(mark);
  const ending = new AbortController();
  const exited = scope.run({ ...launch, signal: ending.signal, graceMs: SHUTDOWN_MS }).finally(() => scope.close());
  // An error must not end pawl while nobody waits for the command. `end` throws it.
  exited.catch(() => {});
  return {
    exited,
    async end(): Promise<void> {
      ending.abort();
      await exited;
    },
  };
}

/** The line that `serverScript` prints when the command has exited with 0. */
export const EXITED_LINE = '[exit 0]';

/**
 * A script that runs a server's command. It stays after an exit code of 0, because the command may have left a daemon.
 * The command's stdin stays open, because some development servers exit when it closes.
 */
export function serverScript(command: string): string {
  const openStdin = hasBash() ? `exec < <(${WAIT_FOR_EVER}); ` : '';
  return `${openStdin}(eval ${shellQuote(command)}) || exit; echo '${EXITED_LINE}'; ${WAIT_FOR_EVER}`;
}

/** Arranges that a program runs if pawl dies, as after `kill -9`. Returns the function that cancels this. */
export function runIfPawlDies(argv: readonly string[], cwd: string, env: Env): () => void {
  const child = spawnDetached('/bin/sh', ['-c', 'read -r _ || exec "$@"', 'sh', ...argv], {
    cwd,
    env,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Errors are ignored, because the next owner of the run does the same work.
  child.on('error', () => {}).unref();
  child.stdin.on('error', () => {});
  return () => child.stdin.end('\n');
}
