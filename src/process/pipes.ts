// How a command's output reaches pawl. Node's own "pipes" are sockets, on which `echo > /dev/stderr` and `tee
// /dev/stdout` fail. So the shell gives the command a real pipe, and a *forwarder*, which is `cat`, copies from that pipe
// to the socket. A named pipe would save that process, but on macOS a large write to one never wakes its reader.

import type { Readable } from 'node:stream';
import { MessageChannel } from 'node:worker_threads';
import { shellQuote } from '../core/shared/text.ts';
import { forwarderName } from './cleanup/mark.ts';
import { hasBash } from './shell.ts';
import { systemPath, which } from './which.ts';

/** A forwarder must survive these when they are sent to the command's process group, as by `kill 0`. */
const ENDING_SIGNALS = 'TERM INT HUP';

/** The wait for the end of the output is counted in ticks, so that time in which pawl could not read does not count. */
const TICK_MS = 10;
const MOST_TICKS = 300;

let cat: string | undefined;

/**
 * Shell code that puts pipes in place of the shell's own stdout and stderr. With `merged`, both share one pipe, which keeps
 * their order. Only bash can do this and remain the same process, so under sh a command writes to the sockets.
 */
export function pipesScript(mark: string, merged: boolean): string {
  if (!hasBash()) return merged ? 'exec 2>&1' : '';
  cat ??= which('cat', { PATH: systemPath() }) ?? 'cat';
  const forwarder = `exec -c -a ${forwarderName(mark)} ${shellQuote(cat)}`;
  // In the background, so that the forwarder is no child of the command, which might wait for all of its children.
  const pipe = (fd: number): string => `exec ${fd}> >({ ${forwarder} <&3 >&${fd} 2>/dev/null & } 3<&0)`;
  return [
    // In POSIX mode, the bash of macOS cannot read `>(…)`.
    'set +o posix',
    `trap '' ${ENDING_SIGNALS}`,
    pipe(1),
    merged ? 'exec 2>&1' : pipe(2),
    `trap - ${ENDING_SIGNALS}`,
  ].join('\n');
}

/** Memory that is transferred to a closed port is freed at once. */
const { port1: discard } = new MessageChannel();
discard.close();

/**
 * Passes each chunk to `onData`, and then frees it. Left to the garbage collector, the chunks of a command that prints
 * much would take 40 MB.
 */
export function readChunks(stream: Readable, onData: (chunk: Buffer) => void): void {
  stream.on('data', (chunk: Buffer<ArrayBuffer>) => {
    onData(chunk);
    if (chunk.length === chunk.buffer.byteLength) discard.postMessage(undefined, [chunk.buffer]);
  });
  // A stream that fails also closes, and the command's exit says what happened.
  stream.on('error', () => {});
}

/**
 * Reads the streams to their end, and closes them. Call this once the writers have ended. It gives up after about three
 * seconds, because a process that pawl cannot find may keep a pipe open.
 */
export async function drain(streams: readonly Readable[]): Promise<void> {
  const open = streams.filter((stream) => !stream.closed);
  let ticks = 0;
  const timer = setInterval(() => {
    if (++ticks === MOST_TICKS) for (const stream of open) stream.destroy();
  }, TICK_MS);
  await Promise.all(open.map((stream) => new Promise((closed) => stream.once('close', closed))));
  clearInterval(timer);
}
