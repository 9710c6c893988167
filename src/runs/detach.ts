import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { text } from 'node:stream/consumers';
import type { GoalInput } from '../config/input.ts';
import { InputError } from '../core/errors.ts';
import type { Env } from '../process/which.ts';

/** Starts a run in a process of its own, which outlasts this one, and returns its id. */
export async function startDetached(cwd: string, env: Env, given: GoalInput): Promise<string> {
  const program = createRequire(import.meta.url).resolve('#listeners/detached.main.js');
  const child = spawn(process.execPath, [program], { env, detached: true, stdio: ['pipe', 'pipe', 'ignore'] });
  child.unref();
  child.stdin.end(JSON.stringify({ cwd, given }));
  const { id, error } = JSON.parse((await text(child.stdout)) || '{}');
  if (!id) throw new InputError(error ?? 'The run’s process ended before the run began.');
  return id;
}
