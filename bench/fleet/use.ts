// Measures the processor time and memory of a fleet's parts, from Linux's /proc.
import fs from 'node:fs';
import type { Fleet } from './fleet.ts';

const TICK_MS = 10;

export interface Usage {
  /** Processor time of the processes and all their descendants. */
  cpuMs: number;
  /** Memory of the processes themselves, without their children. */
  megabytes: number;
}

/** By process id: the fields of `stat` that follow the name. */
function processes(): Map<number, number[]> {
  const found = new Map<number, number[]>();
  for (const pid of fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    try {
      const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
      found.set(
        Number(pid),
        stat
          .slice(stat.lastIndexOf(')') + 2)
          .split(' ')
          .map(Number),
      );
    } catch {
      // The process has just ended.
    }
  }
  return found;
}

export function measureUsage(
  { servers }: Fleet,
  workers: readonly number[],
): Record<'workers' | 'PostgreSQL' | 'Temporal', Usage> {
  const all = processes();
  const children = (pid: number): number[] => [...all].flatMap(([child, fields]) => (fields[1] === pid ? [child] : []));
  const ticks = (pid: number): number =>
    [...(all.get(pid)?.slice(11, 15) ?? []), ...children(pid).map(ticks)].reduce((sum, each) => sum + each, 0);
  const use = (pids: readonly number[]): Usage => ({
    cpuMs: pids.reduce((sum, pid) => sum + ticks(pid) * TICK_MS, 0),
    megabytes: pids.reduce((sum, pid) => sum + ((all.get(pid)?.[21] ?? 0) * 4096) / 1e6, 0),
  });
  return { workers: use(workers), PostgreSQL: use([servers.postgres.pid()]), Temporal: use([servers.temporal.pid()]) };
}

export const PARTS = ['workers', 'PostgreSQL', 'Temporal'] as const;
