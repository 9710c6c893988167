// Runs that begin together compete for the cores at every step, and then leave them idle together. So a worker that is
// handed several starts them one after another.
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';

export type Intake = <T extends { underWay: Promise<unknown> }>(start: () => T) => Promise<T>;

/** Each start waits until the one before is under way, or has had `headStartMs`. */
export function openIntake(headStartMs: number): Intake {
  const inTurn = pLimit(1);
  return (start) => {
    const started = inTurn(start);
    inTurn(async () => Promise.race([(await started).underWay, sleep(headStartMs, undefined, { ref: false })])).catch(
      () => {},
    );
    return started;
  };
}
