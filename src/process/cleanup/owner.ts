import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import { readProcFile, readProcStat } from './mark.ts';

/** Identifies one process. The id alone is not enough, because the system reuses ids. */
export interface ProcessIdentity {
  pid: number;
  started: string;
  /** Set for a process that may be on another machine: whether its lease is still valid. */
  held?: boolean;
}

let self: ProcessIdentity | undefined;

export function thisProcess(): ProcessIdentity {
  self ??= { pid: process.pid, started: readStartTime(process.pid) ?? '' };
  return self;
}

let space: string | undefined;

/**
 * Identifies this process's PID namespace. Two processes can look up each other's ids only if this is equal for both. A
 * container has its own namespace.
 */
export function pidNamespaceId(): string {
  const link = '/proc/self/ns/pid';
  space ??= [
    os.hostname(),
    readProcFile('sys', 'kernel/random/boot_id').trim(),
    fs.existsSync(link) && fs.readlinkSync(link),
  ].join(' ');
  return space;
}

export function isAlive(owner: ProcessIdentity): boolean {
  return owner.held ?? readStartTime(owner.pid) === owner.started;
}

/** When the process started. Undefined if it is gone or is a zombie. */
function readStartTime(pid: number): string | undefined {
  if (process.platform === 'linux') {
    const { isLive, startTime } = readProcStat(pid);
    if (!isLive) return undefined;
    // The start time counts from boot, so it is only unique together with the boot's id.
    return `${readProcFile('sys', 'kernel/random/boot_id').trim()}/${startTime}`;
  }
  try {
    const options = { encoding: 'utf8', env: { LC_ALL: 'C', TZ: 'UTC' } } as const;
    const line = execFileSync('/bin/ps', ['-o', 'state=,lstart=', '-p', String(pid)], options).trim();
    return line.startsWith('Z') ? undefined : line.replace(/^\S+\s+/, '');
  } catch {
    return undefined;
  }
}
