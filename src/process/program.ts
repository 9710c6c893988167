// Runs a program of pawl's own, such as git, to its end. Agents and checks run in a scope instead.
import { type ChildProcess, spawn } from 'node:child_process';
import { formatDuration } from '../core/shared/units.ts';
import { signalProcess } from './cleanup/kill.ts';
import { afterAwake } from './clock.ts';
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
  /** -1 when a signal or the timeout ended it. */
  code: number;
  stdout: Buffer;
  /** Its end. */
  stderr: string;
  timedOut?: true;
}

/** Their timeouts end with this process, so they do too. On SIGTERM git takes its locks away. */
const RUNNING = new Set<ChildProcess>();
process.on('exit', () => {
  for (const { pid } of RUNNING) if (pid) signalProcess(-pid, 'SIGTERM');
});

/** `onStart` gets its id, which is also that of its process group. */
export function spawnProgram(
  { program, args, cwd, env, input, timeoutMs }: ProgramCall,
  onStart?: (pid: number) => void,
): Promise<ProgramOutput> {
  return new Promise((resolve, reject) => {
    // Detached, so that Ctrl-C does not cut a checkpoint short and nothing can prompt on the terminal.
    const child = spawn(program, args, {
      cwd,
      env,
      detached: true,
      stdio: [input ? 'pipe' : 'ignore', 'pipe', 'pipe'],
    });
    RUNNING.add(child);
    if (child.pid) onStart?.(child.pid);
    const stdout: Buffer[] = [];
    let stderr = '';
    let timedOut = false;
    const cancel = afterAwake(timeoutMs, () => {
      timedOut = true;
      stderr += `no answer in ${formatDuration(timeoutMs)}`;
      if (child.pid) signalProcess(-child.pid, 'SIGKILL');
    });
    child.stdout?.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr?.on('data', (chunk: Buffer) => {
      stderr = (stderr + chunk.toString()).slice(-STDERR_KEPT);
    });
    // If it stops reading, its exit code and message say why.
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
