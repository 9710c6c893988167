// Named pipes for the output of child processes. Node's own "pipes" are sockets, on which `echo > /dev/stderr` and `tee
// /dev/stdout` fail. Named pipes behave as scripts expect. They can also be read into one reused buffer, so memory use
// is bounded however much a child prints.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { errorCode, errorMessage, OutsideError } from '../core/shared/errors.ts';
import { systemPath } from './which.ts';

/** All pipes share this buffer. That is safe because each chunk is delivered before the next read. */
const buffer = Buffer.allocUnsafe(64 * 1024);
/** These reads cover more than a pipe can hold. The limit ends the draining if a leftover process keeps writing. */
const DRAIN_READS = 32;
/** One call of `mkfifo` makes as many pipes as a command can need: stdout, stderr and a relay's input. */
const PIPES_PER_BATCH = 3;

export interface Pipe {
  /** The writing end, for the child. */
  fd: number;
  /** Delivers what is still in the pipe, and closes it. Call this once the writers have ended. */
  close(): void;
}

/** A pipe between two other processes. The caller closes both ends. */
export interface PipeEnds {
  reading: number;
  writing: number;
  /** Call this once the pipe was read to its end, so that it can be used again. */
  reuse(): void;
}

export interface PipePool {
  /** Opens a pipe whose data goes to `onData`, in a buffer that is only valid during the call. */
  open(onData: (chunk: Buffer) => void): Pipe;
  link(): PipeEnds;
}

/** A pool of named pipes in `folder`. */
export function createPipePool(folder: string): PipePool {
  const free: string[] = [];
  let made = 0;
  const link = (): PipeEnds => {
    if (free.length === 0) {
      const files = Array.from({ length: PIPES_PER_BATCH }, () => path.join(folder, `pipe-${made++}`));
      free.push(...makePipes(files));
    }
    const file = free.pop() as string;
    // Non-blocking, so that the open does not wait for a writer. A child that gets this end as its stdin gets it
    // blocking.
    const reading = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    const writing = fs.openSync(file, fs.constants.O_WRONLY);
    const reuse = (): void => {
      free.push(file);
    };
    return { reading, writing, reuse };
  };
  const open = (onData: (chunk: Buffer) => void): Pipe => {
    const { reading, writing, reuse } = link();
    const callback = (size: number): boolean => {
      onData(buffer.subarray(0, size));
      return true;
    };
    const options = { fd: reading, readable: true, writable: false, onread: { buffer, callback } };
    const socket = new net.Socket(options);
    return {
      fd: writing,
      close(): void {
        fs.closeSync(writing);
        // Never reuse a pipe that a process still has open: that process could write into a later check's output.
        if (drain(reading, callback)) reuse();
        socket.destroy();
      },
    };
  };
  return { open, link };
}

function makePipes(files: string[]): string[] {
  try {
    const env = { PATH: systemPath() };
    execFileSync('mkfifo', ['-m', '600', ...files], { env, stdio: 'pipe' });
    return files;
  } catch (error) {
    throw new OutsideError(`Could not make a named pipe under PAWL_HOME: ${errorMessage(error)}`);
  }
}

/** Reads what is left in the pipe. Returns whether it reached the end, which means that no writer is left. */
function drain(fd: number, deliver: (size: number) => void): boolean {
  try {
    for (let reads = 0; reads < DRAIN_READS; reads++) {
      const size = fs.readSync(fd, buffer);
      if (size === 0) return true;
      deliver(size);
    }
  } catch (error) {
    if (errorCode(error) !== 'EAGAIN') throw error;
  }
  return false;
}
