import { spawnDetached } from '../spawn-detached.ts';
import type { Env } from '../which.ts';
import { systemPath } from '../which.ts';
import { listingScript } from './mark.ts';

/** Shell code that kills the marked processes. It must run with the environment from `killerEnv`. */
export const KILL_MARKED = 'for _ in 1 2 3; do kill -9 $(eval "$PAWL_LIST"); sleep 0.2; done';

export function killerEnv(mark: string): Env {
  // The script searches environments for the mark, and would find this shell's own. Empty quotes inside the mark
  // prevent that.
  const list = listingScript(mark).replaceAll(mark, `${mark.slice(0, 1)}''${mark.slice(1)}`);
  return { PATH: systemPath(), PAWL_LIST: list };
}

/**
 * Starts a small shell that kills the marked processes if pawl dies without ending them, as after `kill -9`.
 * The shell reads a pipe from pawl. It exits when it gets a line, and kills when the pipe closes without one. Returns
 * the function that sends the line.
 */
export function startWatchdog(mark: string): () => void {
  const child = spawnDetached('/bin/sh', ['-c', `read -r _ && exit; ${KILL_MARKED}`], {
    cwd: '/',
    env: killerEnv(mark),
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Errors are ignored. The run works without a watchdog, and `pawl resume` ends any orphans.
  child.on('error', () => {});
  child.stdin.on('error', () => {});
  child.unref();
  return () => child.stdin.end('\n');
}
