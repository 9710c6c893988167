import { setTimeout as sleep } from 'node:timers/promises';
import { findMarked } from './mark.ts';

/** How long a process has between SIGTERM and SIGKILL. Short, because a budget ends a turn within half a second. */
export const GRACE_MS = 300;
/** A process stuck in the kernel cannot be ended, and must not hold the run for ever. */
const GIVE_UP_MS = 5000;

/** A negative id names a process group. */
export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It ended by itself, or is no longer ours to end.
  }
}

/** Ends every process that carries `mark`, including those that they start meanwhile. */
export async function endMarked(mark: string, strangers?: ReadonlySet<string>): Promise<void> {
  const started = performance.now();
  const asked = new Set<number>();
  for (let pids = findMarked(mark, strangers); pids.length > 0; pids = findMarked(mark, strangers)) {
    const waited = performance.now() - started;
    if (waited > GIVE_UP_MS) return;
    for (const pid of pids) {
      if (waited >= GRACE_MS) signalProcess(pid, 'SIGKILL');
      else if (!asked.has(pid)) signalProcess(pid, 'SIGTERM');
      asked.add(pid);
    }
    await sleep(10);
  }
}
