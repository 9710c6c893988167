// Data in a pipe is lost when the reader is killed. A relay is a small shell between a command and pawl. It outlives
// both, and copies the lines that must not be lost to a file.

import { once } from 'node:events';
import fs from 'node:fs';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { signalProcess } from './cleanup/kill.ts';
import { setAwakeTimeout } from './clock.ts';
import { spawnDetached } from './spawn-detached.ts';
import { systemPath } from './which.ts';

/** A relay ends when its input closes. This limits the wait if a process that pawl cannot find keeps the input open. */
const END_MS = 2000;
const LAST_LINE = 'pawl: the copy ends here';
/** The size limit of the copy: 64 MB if the shell counts in blocks of 512 bytes, and 128 MB if it counts in kB. */
const MAX_BLOCKS = 131_072;

/**
 * `tee` keeps writing to one output when the other is closed. `cut` shortens lines, so that `grep` needs bounded
 * memory.
 */
const SCRIPT = `trap '' PIPE XFSZ; file=$1; bytes=$2; shift 2; exec 3>&1
tee /dev/fd/4 4>&1 >&3 | cut -b "-$bytes" | { ulimit -f ${MAX_BLOCKS}; exec grep -aF "$@" >> "$file"; }
printf '\\n%s\\n' '${LAST_LINE}' >> "$file"`;

/** Each line of stdout that contains one of `words` is appended to `file`, cut to `lineBytes`. */
export interface OutputCopy {
  file: string;
  words: readonly string[];
  lineBytes: number;
}

export interface Relay {
  /** For the command to write to. Destroy it once the command has started, or the relay never sees its end. */
  input: Writable;
  output: Readable;
  /** Waits until the copy is complete. Call this once `output` has closed. */
  close(): Promise<void>;
}

/** The relay carries no mark, so no watchdog kills it. */
export async function startRelay({ file, words, lineBytes }: OutputCopy): Promise<Relay> {
  const args = ['-c', SCRIPT, 'sh', file, String(lineBytes), ...words.flatMap((word) => ['-e', word])];
  const child = spawnDetached('/bin/sh', args, {
    cwd: '/',
    env: { PATH: systemPath(), LC_ALL: 'C' },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const exited = once(child, 'exit');
  const { pid } = child;
  // The shell did not start. `exited` rejects with the reason.
  if (pid === undefined) await exited;
  return {
    input: child.stdin,
    output: child.stdout,
    async close(): Promise<void> {
      child.stdin.destroy();
      const cancel = setAwakeTimeout(END_MS, () => {
        if (pid) signalProcess(-pid, 'SIGKILL');
      });
      await exited.finally(cancel);
    },
  };
}

/** Waits until the relay of a pawl that died has finished writing its copy. */
export async function awaitCopy(file: string): Promise<void> {
  const deadline = performance.now() + END_MS;
  while (performance.now() < deadline) {
    if (readTail(file).includes(LAST_LINE)) return;
    await sleep(10);
  }
}

function readTail(file: string): Buffer {
  const end = Buffer.alloc(LAST_LINE.length + 1);
  const fd = fs.openSync(file, 'r');
  try {
    fs.readSync(fd, end, 0, end.length, Math.max(0, fs.fstatSync(fd).size - end.length));
    return end;
  } finally {
    fs.closeSync(fd);
  }
}
