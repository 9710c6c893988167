import { randomInt } from 'node:crypto';
import net from 'node:net';

/** Below the range from which the system gives out ports for outgoing connections. */
const FIRST = 11_000;
const COUNT = 10_000;
const TRIES = 50;

export interface Port {
  /** Undefined where nothing can listen on loopback. */
  number?: number;
  release(): void;
}

/** A free port that no other run gets meanwhile: each port has a twin, which its run holds open as a lock. */
export async function reservePort(): Promise<Port> {
  for (let tries = 0; tries < TRIES; tries++) {
    const number = FIRST + randomInt(COUNT);
    const lock = await listen(number + COUNT);
    const probe = lock && (await listen(number));
    if (lock && probe) {
      await new Promise((closed) => probe.close(closed));
      return { number, release: () => void lock.close() };
    }
    lock?.close();
  }
  return { release: (): void => {} };
}

function listen(port: number): Promise<net.Server | undefined> {
  return new Promise((resolve) => {
    const server = net.createServer((socket) => socket.destroy()).unref();
    server.once('error', () => resolve(undefined)).listen(port, '127.0.0.1', () => resolve(server));
  });
}
