import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import { procFile } from './mark.ts';

/** Names one process for good: an id alone is given out again. */
export interface Owner {
  pid: number;
  started: string;
  /** For one that may be on another machine: whether its lease still holds. */
  held?: boolean;
}

let self: Owner | undefined;

export function thisProcess(): Owner {
  self ??= { pid: process.pid, started: startOf(process.pid) ?? '' };
  return self;
}

let space: string | undefined;

/** What this process shares with exactly those whose ids it can look up. A container has a space of its own. */
export function thisSpace(): string {
  const link = '/proc/self/ns/pid';
  space ??= [
    os.hostname(),
    procFile('sys', 'kernel/random/boot_id').trim(),
    fs.existsSync(link) && fs.readlinkSync(link),
  ].join(' ');
  return space;
}

export function isAlive(owner: Owner): boolean {
  return owner.held ?? startOf(owner.pid) === owner.started;
}

/** Undefined for a process that is gone, or dead and not yet collected. */
function startOf(pid: number): string | undefined {
  if (process.platform === 'linux') {
    const stat = procFile(pid, 'stat');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (!stat || fields[0] === 'Z' || fields[0] === 'X') return undefined;
    return `${procFile('sys', 'kernel/random/boot_id').trim()}/${fields[19]}`;
  }
  try {
    const options = { encoding: 'utf8', env: { LC_ALL: 'C', TZ: 'UTC' } } as const;
    const line = execFileSync('/bin/ps', ['-o', 'state=,lstart=', '-p', String(pid)], options).trim();
    return line.startsWith('Z') ? undefined : line.replace(/^\S+\s+/, '');
  } catch {
    return undefined;
  }
}
