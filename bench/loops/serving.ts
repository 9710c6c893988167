import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createInterface } from 'node:readline';
import type { ServerLinks } from '../../src/server/serve.ts';
import { PAWL, type Project } from '../project.ts';

export const REPORTER = `cmd:echo '{"type":"result","value":{"report":"Fine."}}'`;

export function loopFile(keys: Record<string, unknown>): string {
  const lines = Object.entries(keys).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  return `---\n${lines.join('\n')}\n---\nLook at {{ item.title }}\n`;
}

/** Calls `work` while `pawl serve` is running. */
export async function serving<T>(
  project: Project,
  work: (entrance: ServerLinks, child: ChildProcess) => Promise<T>,
): Promise<T> {
  const child = spawn('node', [PAWL, 'serve', '--port', '0', '--json'], {
    cwd: project.repo,
    env: project.env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  try {
    const [line] = await once(createInterface({ input: child.stdout }), 'line');
    return await work(JSON.parse(line), child);
  } finally {
    child.kill();
    await once(child, 'close');
  }
}

/** Reads /proc, so these benchmarks need Linux. The processor time does not include the process's children. */
export function readProcessUsage({ pid }: ChildProcess): { cpuMs: number; peakMegabytes: number } {
  const fields = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? [];
  const peak = /VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
  return { cpuMs: (Number(fields[11]) + Number(fields[12])) * 10, peakMegabytes: (Number(peak) * 1024) / 1e6 };
}
