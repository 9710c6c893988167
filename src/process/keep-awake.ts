// Keeps the machine from going to sleep while pawl works.

import { spawnDetached } from './spawn-detached.ts';
import type { Env } from './which.ts';
import { which } from './which.ts';

/** Each of these holds sleep off for as long as its command runs. */
const INHIBITORS = [
  ['caffeinate', '-i'],
  ['systemd-inhibit', '--what=idle:sleep', '--who=pawl', '--why=A run is working'],
] as const;

/**
 * Returns the function that lets the machine sleep again. The command reads a pipe from this process, so it also ends if
 * pawl is killed. Where no inhibitor is installed or allowed, nothing happens.
 */
export function keepAwake(env: Env): () => void {
  for (const [name, ...args] of INHIBITORS) {
    const program = which(name, env);
    if (!program) continue;
    const child = spawnDetached(program, [...args, 'cat'], {
      cwd: '/',
      env,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    child.on('error', () => {}).unref();
    child.stdin.on('error', () => {});
    return () => child.stdin.end();
  }
  return () => {};
}
