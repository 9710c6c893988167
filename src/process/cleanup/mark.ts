// Tools leave their parent's process group, so a process is known as a run's by marks that it inherits:
// an environment variable, and on Linux also the soft limit on file locks. The kernel has ignored that limit since
// 2.4.25, and it survives `env -i` and programs that overwrite their environment to set a title (nginx, postgres).
import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import fs from 'node:fs';
import type { Env } from '../which.ts';

const LINUX = process.platform === 'linux';

/** Fifteen digits, so that it also fits a resource limit. */
export function newMark(): string {
  return String(randomInt(1e14, 2 ** 48));
}

/** Every search goes through here. An empty or damaged mark could match processes that are not pawl's. */
function label(mark: string): string {
  if (!/^\d{15}$/.test(mark)) throw new Error(`"${mark}" is not a process mark.`);
  return `pawl-mark-${mark}`;
}

/** Marks add up, so a pawl started by another pawl's check is ended with that check. */
export function markedEnv(env: Env, mark: string): Env {
  return { ...env, PAWL_MARKS: [env.PAWL_MARKS, label(mark)].filter(Boolean).join(',') };
}

/** The marks that this process carries, from whatever runs it was started in. */
export function ownMarks(): string[] {
  return `${process.env.PAWL_MARKS} ${/^Max file locks.*/m.exec(procFile('self', 'limits'))}`.match(/\d{15}/g) ?? [];
}

/** Shell code to put before a command, on its first line so that line numbers in errors stay right. */
export function markingPrefix(mark: string): string {
  return LINUX ? `ulimit -Sx ${mark} 2>/dev/null; ` : '';
}

/** Shell code that prints the ids of the marked processes. */
export function listingScript(mark: string): string {
  return LINUX
    ? `grep -lasE '${label(mark)}|^Max file locks +${mark} ' /proc/[0-9]*/environ /proc/[0-9]*/limits | cut -d/ -f3`
    : `ps -axEww -o pid=,command= | awk '/PAWL_MARKS=[^ ]*${label(mark)}/ { print $1 }'`;
}

/** The processes that exist now, where listing them is cheap. */
export function listProcesses(): string[] {
  return LINUX ? fs.readdirSync('/proc').filter((name) => /^\d/.test(name)) : [];
}

/** The live processes that carry `mark`, without looking at those in `strangers`. */
export function findMarked(mark: string, strangers?: ReadonlySet<string>): number[] {
  if (!LINUX) {
    return execFileSync('/bin/sh', ['-c', listingScript(mark)], { encoding: 'utf8' })
      .split('\n')
      .filter(Boolean)
      .map(Number);
  }
  const inEnvironment = label(mark);
  return listProcesses()
    .filter((pid) => !strangers?.has(pid) && carries(pid, mark, inEnvironment))
    .map(Number)
    .filter((pid) => pid !== process.pid);
}

function carries(pid: string, mark: string, inEnvironment: string): boolean {
  const marked = procFile(pid, 'limits').includes(` ${mark} `) || procFile(pid, 'environ').includes(inEnvironment);
  return marked && /\) [^ZX] [^)]*$/.test(procFile(pid, 'stat'));
}

/** Empty when the process is gone or is another user's. */
export function procFile(pid: string | number, name: string): string {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
}
