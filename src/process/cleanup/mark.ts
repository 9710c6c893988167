// Finds the processes of a run. Tools leave their parent's process group, so pawl uses marks that every child inherits:
// an environment variable, and on Linux also the soft limit on file locks. The kernel has ignored that limit since
// 2.4.25. Unlike the variable, the limit survives `env -i` and programs that overwrite their environment to set a title
// (nginx, postgres).
import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import fs from 'node:fs';
import { shellQuote } from '../../core/shared/text.ts';
import { type Env, systemPath } from '../which.ts';
import { processTableScript } from './process-table.ts';

const LINUX = process.platform === 'linux';

/** A mark is a number of fifteen digits, so that it can also be the value of a resource limit. */
export function newMark(): string {
  return String(randomInt(1e14, 2 ** 48));
}

/**
 * Every search for a mark calls this, to validate it. An empty or damaged mark could match processes that are not
 * pawl's.
 */
function label(mark: string): string {
  if (!/^\d{15}$/.test(mark)) throw new Error(`"${mark}" is not a process mark.`);
  return `pawl-mark-${mark}`;
}

/** Adds to the existing marks, so that a pawl that was started by another pawl's check is ended with that check. */
export function markedEnv(env: Env, mark: string): Env {
  return { ...env, PAWL_MARKS: [env.PAWL_MARKS, label(mark)].filter(Boolean).join(',') };
}

/** The marks that this process inherited from the runs that it was started in. */
export function ownMarks(): string[] {
  const limit = /^Max file locks.*/m.exec(readProcFile('self', 'limits'))?.[0] ?? '';
  return `${process.env.PAWL_MARKS ?? ''} ${limit}`.match(/\d{15}/g) ?? [];
}

/** Shell code that sets the mark for the programs that the shell starts from then on. `env` is the shell's own. */
export function markingScript(env: Env, mark: string): string {
  const variable = `export PAWL_MARKS=${shellQuote(markedEnv(env, mark).PAWL_MARKS ?? '')}`;
  return LINUX ? `${variable}; ulimit -Sx ${mark} 2>/dev/null` : variable;
}

/**
 * The name under which a forwarder runs (pipes.ts). It ends in "/cat", because some systems have one program for many
 * tools, which looks at that name.
 */
export function forwarderName(mark: string): string {
  return `${label(mark)}/cat`;
}

/** Shell code that prints the ids of the marked processes. */
export function listingScript(mark: string): string {
  return LINUX
    ? `grep -lasE '${label(mark)}|^Max file locks +${mark} ' /proc/[0-9]*/environ /proc/[0-9]*/limits | cut -d/ -f3`
    : processTableScript(label(mark), forwarderName(mark), []);
}

/** The ids of all current processes. Empty except on Linux, because listing them is slow elsewhere. */
export function listProcesses(): string[] {
  return LINUX ? fs.readdirSync('/proc').filter((name) => /^\d/.test(name)) : [];
}

/**
 * The live processes that carry `mark`. The ids in `unrelated` are skipped, to save time. `known` is the result of a search
 * a moment ago.
 */
export function findMarked(mark: string, unrelated?: ReadonlySet<string>, known: readonly number[] = []): number[] {
  if (!LINUX) return findInProcessTable(mark, known);
  const inEnvironment = label(mark);
  return listProcesses()
    .filter((pid) => !unrelated?.has(pid) && carries(pid, mark, inEnvironment))
    .map(Number)
    .filter((pid) => pid !== process.pid);
}

export function findInProcessTable(mark: string, known: readonly number[]): number[] {
  const script = processTableScript(label(mark), forwarderName(mark), known);
  return execFileSync('/bin/sh', ['-c', script], { env: { PATH: systemPath() }, encoding: 'utf8' })
    .split('\n')
    .filter(Boolean)
    .map(Number);
}

function carries(pid: string, mark: string, inEnvironment: string): boolean {
  const marked =
    readProcFile(pid, 'limits').includes(` ${mark} `) || readProcFile(pid, 'environ').includes(inEnvironment);
  return marked && readProcStat(pid).isLive;
}

export interface ProcStat {
  /** False if the process is gone or is a zombie. */
  isLive: boolean;
  parent: number;
  flags: number;
  /** In clock ticks since boot. */
  startTime: string | undefined;
}

/** Reads /proc/PID/stat. */
export function readProcStat(pid: string | number): ProcStat {
  const stat = readProcFile(pid, 'stat');
  // The fields follow the program's name, which is in brackets and may hold spaces.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return {
    isLive: stat !== '' && fields[0] !== 'Z' && fields[0] !== 'X',
    parent: Number(fields[1]),
    flags: Number(fields[6]),
    startTime: fields[19],
  };
}

/** Reads a file under /proc. Empty when the process is gone or belongs to another user. */
export function readProcFile(pid: string | number, name: string): string {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
}
