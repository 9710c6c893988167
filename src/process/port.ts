import { randomInt } from 'node:crypto';
import net from 'node:net';

/** These ports are below the range that the system uses for outgoing connections. */
const FIRST = 11_000;
const COUNT = 10_000;
const TRIES = 50;

export interface Port {
  /** Undefined on a machine where nothing can listen on loopback. */
  number?: number;
  release(): void;
}

/** Finds a free port and keeps other runs from getting it. The lock for port N is a listener on port N + `COUNT`. */
export async function reservePort(): Promise<Port> {
  for (let tries = 0; tries < TRIES; tries++) {
    const number = FIRST + randomInt(COUNT);
    const lock = await listen(number + COUNT);
    if (lock && (await isPortFree(number))) {
      const release = (): void => {
        lock.close();
      };
      return { number, release };
    }
    lock?.close();
  }
  return { release: (): void => {} };
}

export async function isPortFree(port: number): Promise<boolean> {
  const probe = await listen(port);
  if (probe) await new Promise((closed) => probe.close(closed));
  return probe !== undefined;
}

/** A port that is not free may have no listener, while its last connections are still closing. */
export function isListening(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = net.connect(port, '127.0.0.1', () => {
      socket.destroy();
      resolve(true);
    });
    socket.on('error', () => resolve(false));
  });
}

function listen(port: number): Promise<net.Server | undefined> {
  return new Promise((resolve) => {
    const server = net.createServer((socket) => socket.destroy()).unref();
    server.once('error', () => resolve(undefined)).listen(port, '127.0.0.1', () => resolve(server));
  });
}
