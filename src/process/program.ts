// Runs a program that pawl itself needs, such as git, until it ends. Agents and checks run in a scope instead
// (scope.ts).
import type { ChildProcess } from 'node:child_process';
import { formatDuration } from '../core/shared/units.ts';
import { signalProcess } from './cleanup/kill.ts';
import { setAwakeTimeout } from './clock.ts';
import { spawnDetached } from './spawn-detached.ts';
import type { Env } from './which.ts';

const STDERR_KEPT = 4000;

export interface ProgramCall {
  program: string;
  args: readonly string[];
  cwd: string;
  env: Env;
  input?: Buffer;
  timeoutMs: number;
}

export interface ProgramOutput {
  /** -1 when a signal or the timeout ended the program. */
  code: number;
  stdout: Buffer;
  /** Only the last `STDERR_KEPT` characters. */
  stderr: string;
  timedOut?: true;
}

/**
 * Running programs are ended when pawl exits, because nothing would enforce their timeouts. On SIGTERM git removes its
 * locks.
 */
const RUNNING = new Set<ChildProcess>();
process.on('exit', () => {
  for (const { pid } of RUNNING) if (pid) signalProcess(-pid, 'SIGTERM');
});

export function runProgram({ program, args, cwd, env, input, timeoutMs }: ProgramCall): Promise<ProgramOutput> {
  return new Promise((resolve, reject) => {
    // Detached, so that Ctrl-C does not interrupt a checkpoint and nothing can prompt on the terminal.
    const child = spawnDetached(program, args, {
      cwd,
      env,
      stdio: [input ? 'pipe' : 'ignore', 'pipe', 'pipe'],
    });
    RUNNING.add(child);
    const stdout: Buffer[] = [];
    let stderr = '';
    let timedOut = false;
    const cancel = setAwakeTimeout(timeoutMs, () => {
      timedOut = true;
      stderr += `no answer in ${formatDuration(timeoutMs)}`;
      if (child.pid) signalProcess(-child.pid, 'SIGKILL');
      // A process that has left the group may hold the pipes open.
      for (const stream of [child.stdout, child.stderr]) stream?.destroy();
    });
    child.stdout?.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr?.on('data', (chunk: Buffer) => {
      stderr = (stderr + chunk.toString()).slice(-STDERR_KEPT);
    });
    // Write errors are ignored. If the program stops reading, its exit code and stderr say why.
    child.stdin?.on('error', () => {}).end(input);
    child.on('error', (error) => {
      cancel();
      RUNNING.delete(child);
      reject(error);
    });
    child.on('close', (code) => {
      cancel();
      RUNNING.delete(child);
      resolve({ code: code ?? -1, stdout: Buffer.concat(stdout), stderr, ...(timedOut && { timedOut }) });
    });
  });
}
