// Keeps a run's driver in step with its workflow. The driver waits here before each step, until an activity releases
// it.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Step } from '../core/journal/steps.ts';
import { decideBeforeStep } from '../core/run/failover.ts';
import { signalSeat } from '../runs/backends/fleet/temporal/client.ts';
import type { Seat } from '../runs/backends/fleet/temporal/contract.ts';
import type { Journal } from '../runs/journal.ts';
import { type WorkerContext, workerHealth } from './worker-context.ts';

export const POLL_MS = 100;
/** How often a waiting driver signals its workflow, in case the workflow has lost track of this worker. */
const RESIGNAL_MS = 2000;

/** Thrown when the worker is draining, so that the run moves to another worker. */
export class WorkerDraining extends Error {}

export class StepGate {
  readonly #context: WorkerContext;
  /** Set while the driver waits for an activity. */
  #release?: () => void;
  /** Set while an activity waits for the driver. */
  #activity?: (next: Seat | undefined) => void;

  constructor(context: WorkerContext) {
    this.#context = context;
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
    const { healthCheck, client, settings, queue } = this.#context;
    await journal.flush();
    const seat: Seat = { queue, step: step.kind, position: journal.position };
    const released = new AbortController();
    this.#release = (): void => released.abort();
    let signalAt = this.answer(seat) ? performance.now() + RESIGNAL_MS : 0;
    try {
      for (;;) {
        const isReleased = released.signal.aborted;
        const decision = decideBeforeStep(journal.state, step, workerHealth(this.#context), isReleased);
        if (decision === 'go') return;
        if (decision === 'leave') throw new WorkerDraining();
        if (isReleased || healthCheck.unreachable || performance.now() < signalAt) {
          await sleep(POLL_MS, undefined, isReleased ? {} : { signal: released.signal }).catch(() => {});
          continue;
        }
        await journal.requireOwner();
        await signalSeat(client, settings, journal.state.id, seat, RESIGNAL_MS).catch(() => {});
        signalAt = performance.now() + RESIGNAL_MS;
      }
    } finally {
      this.#release = undefined;
    }
  }
}
