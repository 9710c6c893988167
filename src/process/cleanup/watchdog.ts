import { spawn } from 'node:child_process';
import type { Env } from '../which.ts';
import { listingScript } from './mark.ts';

/** Shell code that ends the processes with the mark of `killerEnv`. */
export const KILL_MARKED = 'for _ in 1 2 3; do kill -9 $(eval "$PAWL_LIST"); sleep 0.2; done';

export function killerEnv(mark: string): Env {
  // The listing matches the mark as it stands in an environment, so it travels in pieces that do not match.
  const list = listingScript(mark).replaceAll(mark, `${mark.slice(0, 1)}''${mark.slice(1)}`);
  return { PATH: `/usr/bin:/bin:${process.env.PATH}`, PAWL_LIST: list };
}

/**
 * Starts a small shell that ends the marked processes if pawl dies without doing so, as after `kill -9`.
 * It waits on a pipe from pawl: a line dismisses it, and the pipe closing sets it off. Returns the dismissal.
 */
export function startWatchdog(mark: string): () => void {
  const child = spawn('/bin/sh', ['-c', `read -r _ && exit; ${KILL_MARKED}`], {
    cwd: '/',
    env: killerEnv(mark),
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Without a watchdog the run still works, and `pawl resume` ends the orphans.
  child.on('error', () => {});
  child.stdin.on('error', () => {});
  child.unref();
  return () => child.stdin.end('\n');
}
