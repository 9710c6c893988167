// Keeps the checkout consistent when pawl is killed in the middle of an apply.

import { createRequire } from 'node:module';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { spawnDetached } from '../../process/spawn-detached.ts';
import type { WorkFolder } from './moves.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface ApplyGuard {
  /** Resolves when the guard is watching, or has failed to start. */
  ready: Promise<unknown>;
  /** Ends the guard. If the work folder still exists, the guard first finishes or undoes the apply. */
  release(): Promise<unknown>;
}

/**
 * The guard runs in its own session. It shares stderr, so a caller that reads pawl's output to the end also waits for
 * the guard.
 */
export function startGuard({ checkout, folder }: WorkFolder): ApplyGuard {
  const program = createRequire(import.meta.url).resolve('#dist/apply-guard.main.js');
  const child = spawnDetached(process.execPath, [program, checkout, folder], {
    cwd: '/',
    env: { ...process.env, NODE_OPTIONS: undefined },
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

/** Delays any signal that would end the process until `work` has returned. */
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
    // Node delivers signals in the event loop's poll phase, which is sure to run between two turns of the loop.
    await nextTurn();
    await nextTurn();
    for (const signal of unhandled) process.off(signal, hold);
    if (received) process.kill(process.pid, received);
  }
}
