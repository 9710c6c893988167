// Where a run's driver and its workflow meet. The driver waits here before each step, until an activity lets it go.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Step } from '../core/journal/steps.ts';
import { atGate } from '../core/run/failover.ts';
import { signalSeat } from '../runs/backends/fleet/temporal/client.ts';
import type { Seat } from '../runs/backends/fleet/temporal/contract.ts';
import type { Journal } from '../runs/journal.ts';
import { type WorkerContext, workerHealth } from './worker-context.ts';

export const LOOK_MS = 100;
/** A workflow that has lost track of this worker hears from it again after so long. */
const REMIND_MS = 2000;

/** The worker is draining, and the run goes to another. */
export class Left extends Error {}

export class Gate {
  readonly #post: WorkerContext;
  /** Set while the driver waits for an activity. */
  #release?: () => void;
  /** Set while an activity waits for the driver. */
  #activity?: (next: Seat | undefined) => void;

  constructor(post: WorkerContext) {
    this.#post = post;
  }

  /** For an activity: lets the driver take one step, or waits for the one that it is in. Returns the next. */
  open(): Promise<Seat | undefined> {
    this.answer(undefined);
    return new Promise((resolve) => {
      this.#activity = resolve;
      this.#release?.();
    });
  }

  /** Ends the activity that waits. False if there is none. */
  answer(next: Seat | undefined): boolean {
    const activity = this.#activity;
    this.#activity = undefined;
    activity?.(next);
    return activity !== undefined;
  }

  /** For the driver: returns when it may take `step`, and throws `Left` if another worker is to. */
  async pass(journal: Journal, step: Step): Promise<void> {
    const { vigil, client, settings, queue } = this.#post;
    await journal.flush();
    const seat: Seat = { queue, step: step.kind, position: journal.position };
    const released = new AbortController();
    this.#release = (): void => released.abort();
    let remindAt = this.answer(seat) ? performance.now() + REMIND_MS : 0;
    try {
      for (;;) {
        const { aborted: asked } = released.signal;
        const verdict = atGate(journal.state, step, workerHealth(this.#post), asked);
        if (verdict === 'go') return;
        if (verdict === 'leave') throw new Left();
        if (asked || vigil.away || performance.now() < remindAt) {
          await sleep(LOOK_MS, undefined, asked ? {} : { signal: released.signal }).catch(() => {});
          continue;
        }
        await journal.requireOwner();
        await signalSeat(client, settings, journal.state.id, seat, REMIND_MS).catch(() => {});
        remindAt = performance.now() + REMIND_MS;
      }
    } finally {
      this.#release = undefined;
    }
  }
}
