// Keeps the checkout whole when pawl is ended in the middle of an apply.
import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Site } from './moves.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface Guard {
  /** Settles when the guard is watching, or has failed to start. */
  ready: Promise<unknown>;
  /** The guard settles the work folder if it is still there, and ends. */
  release(): Promise<unknown>;
}

/** The guard has a session of its own. It shares stderr, so whoever reads pawl's output to its end waits for it too. */
export function startGuard({ checkout, folder }: Site): Guard {
  const program = createRequire(import.meta.url).resolve('#dist/apply-guard.main.js');
  const child = spawn(process.execPath, [program, checkout, folder], {
    cwd: '/',
    env: { ...process.env, NODE_OPTIONS: undefined },
    detached: true,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const ended = new Promise((resolve) => child.on('error', resolve).on('exit', resolve));
  const watching = new Promise((resolve) => child.stdout?.once('data', resolve));
  child.stdin?.on('error', () => {});
  return {
    ready: Promise.race([watching, ended]),
    release(): Promise<unknown> {
      child.stdin?.end();
      return ended;
    },
  };
}

/** A signal that would end the process does so only after `work`. */
export async function withSignalsHeld<T>(work: () => T): Promise<T> {
  let received: NodeJS.Signals | undefined;
  const hold = (signal: NodeJS.Signals): void => {
    received = signal;
  };
  const unhandled = SIGNALS.filter((signal) => process.listenerCount(signal) === 0);
  for (const signal of unhandled) process.on(signal, hold);
  try {
    return work();
  } finally {
    // Node hands out signals when it polls, and it polls between any two turns.
    await nextTurn();
    await nextTurn();
    for (const signal of unhandled) process.off(signal, hold);
    if (received) process.kill(process.pid, received);
  }
}
