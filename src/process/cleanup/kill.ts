import { setTimeout as sleep } from 'node:timers/promises';
import { findMarked } from './mark.ts';

/**
 * The time between SIGTERM and SIGKILL. It is short because a turn must end within half a second of reaching its
 * budget.
 */
export const GRACE_MS = 300;
/** A process that is stuck in the kernel cannot be killed, and must not block the run forever. */
const GIVE_UP_MS = 5000;

/** A negative id names a process group. */
export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // The process has already ended, or pawl may no longer signal it.
  }
}

/**
 * Ends every process that carries `mark`, including any that they start meanwhile. The ids in `unrelated` are skipped.
 */
export async function endMarked(mark: string, unrelated?: ReadonlySet<string>, graceMs = GRACE_MS): Promise<void> {
  const started = performance.now();
  const asked = new Set<number>();
  for (let pids = findMarked(mark, unrelated); pids.length > 0; pids = findMarked(mark, unrelated, pids)) {
    const waited = performance.now() - started;
    if (waited > graceMs + GIVE_UP_MS) return;
    for (const pid of pids) {
      if (waited >= graceMs) signalProcess(pid, 'SIGKILL');
      else if (!asked.has(pid)) signalProcess(pid, 'SIGTERM');
      asked.add(pid);
    }
    await sleep(10);
  }
}
