// Runs that begin together compete for the cores at every step, and then leave them idle together. So a worker that is
// handed several starts them one after another.
import { setTimeout as sleep } from 'node:timers/promises';

export type Intake = <T extends { underWay: Promise<unknown> }>(start: () => T) => Promise<T>;

/** Each start waits until the one before is under way, or has had `headStartMs`. None waits longer than `longestMs`. */
export function openIntake(headStartMs: number, longestMs: number): Intake {
  const atMost = (ms: number, wait: Promise<unknown>): Promise<unknown> =>
    Promise.race([wait, sleep(ms, undefined, { ref: false })]);
  let before: Promise<unknown> = Promise.resolve();
  return (start) => {
    const started = atMost(longestMs, before).then(start);
    before = started.then(({ underWay }) => atMost(headStartMs, underWay)).catch(() => {});
    return started;
  };
}
