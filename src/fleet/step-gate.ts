// Keeps a run's driver in step with its workflow. The driver waits here before each step, until an activity releases
// it.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Step } from '../core/journal/steps.ts';
import { atGate } from '../core/run/failover.ts';
import { signalSeat } from '../runs/backends/fleet/temporal/client.ts';
import type { Seat } from '../runs/backends/fleet/temporal/contract.ts';
import type { Journal } from '../runs/journal.ts';
import { type WorkerContext, workerHealth } from './worker-context.ts';

export const LOOK_MS = 100;
/** How often a waiting driver signals its workflow, in case the workflow has lost track of this worker. */
const REMIND_MS = 2000;

/** Thrown when the worker is draining, so that the run moves to another worker. */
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

  /**
   * Called by an activity. Lets the driver take one step, or waits for the step that it is taking. Returns the next
   * step.
   */
  open(): Promise<Seat | undefined> {
    this.answer(undefined);
    return new Promise((resolve) => {
      this.#activity = resolve;
      this.#release?.();
    });
  }

  /** Completes the waiting activity with `next`. False if no activity is waiting. */
  answer(next: Seat | undefined): boolean {
    const activity = this.#activity;
    this.#activity = undefined;
    activity?.(next);
    return activity !== undefined;
  }

  /**
   * Called by the driver. Returns when it may take `step`. Throws `WorkerDraining` if another worker must take the
   * step.
   */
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
