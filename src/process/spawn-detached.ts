import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { readProcStat } from './cleanup/mark.ts';

/** A terminal that closes sends two or three signals. */
const MOST_STARTS = 10;

/** The flags PF_EXITING and PF_FORKNOEXEC in /proc/PID/stat: the process is ending, and has started no program. */
const DIED_FORKED = 0x4 | 0x40;

/**
 * Like `spawn`, but in a new session, where neither Ctrl-C nor a closing terminal reaches the program.
 *
 * On Linux, a new process is in the terminal's process group for a moment before it detaches. A signal in that moment
 * kills it before the program has begun, so it is safe to start it again.
 */
export const spawnDetached = ((program: string, args: readonly string[], options: SpawnOptions): ChildProcess => {
  for (let starts = 1; ; starts++) {
    const child = spawn(program, args, { ...options, detached: true });
    if (starts === MOST_STARTS || !diedBeforeProgram(child)) return child;
  }
}) as typeof spawn;

/** `spawn` returns only when the program has begun or the process is dying. Node reaps it later, so its file is there. */
function diedBeforeProgram({ pid }: ChildProcess): boolean {
  if (pid === undefined) return false;
  const { parent, flags } = readProcStat(pid);
  // If /proc belongs to another namespace of process ids, this is some other process.
  return parent === process.pid && (flags & DIED_FORKED) === DIED_FORKED;
}
