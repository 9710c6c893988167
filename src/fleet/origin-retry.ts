// Waits for an `origin` that is unreachable or does not answer.
import { setTimeout as sleep } from 'node:timers/promises';
import { lastChanceMs, originRetryMs } from '../core/run/failover.ts';
import type { Journal } from '../runs/journal.ts';
import { OriginError } from '../workspace/mirrors/mirror.ts';
import { ActivityRefusal } from './heartbeat.ts';
import { WorkerDraining } from './step-gate.ts';
import { errorLogger, type WorkerContext } from './worker-context.ts';

export function retryOrigin<T>(
  context: WorkerContext,
  journal: Journal,
  work: () => Promise<T>,
  pushing: boolean,
): Promise<T> {
  const { settings, observer, hurry } = context;
  const giveUp = pushing ? hurry : observer.signal;
  const stopped = (): boolean => journal.state.steering.stop !== undefined;
  // The error to give up with if the run is stopped. A push has none until it has failed: it may only be slow, and it
  // carries the turn's work.
  let lastError = pushing ? undefined : new OriginError('origin does not answer.', false, false);
  const cancelReason = async (): Promise<Error | undefined> => {
    // Read the journal here, because nothing else looks for a stop before the driver has started.
    await journal.refresh();
    if (!stopped()) return giveUp.aborted ? new WorkerDraining() : undefined;
    if (lastError) return lastError;
    return giveUp.aborted ? new OriginError('origin does not answer.', true, false) : undefined;
  };
  return runUntilCancelled(context, cancelReason, async (signal) => {
    const began = performance.now();
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof OriginError) || (stopped() && !pushing)) throw error;
        lastError = error;
        errorLogger(observer, journal.state.id)(`Waiting for origin, because ${error.message}`);
        if (giveUp.aborted && !stopped()) throw new WorkerDraining();
        if (performance.now() - began > originRetryMs(error, settings.failoverMs)) throw error;
      }
      await sleep(settings.failoverMs / 2, undefined, { signal });
    }
  });
}

/** Gives up on `work` when the worker drains. Use it for work that another worker or `pawl gc` can do instead. */
export function unlessDrained<T>(context: WorkerContext, work: () => Promise<T>): Promise<T> {
  const { signal } = context.observer;
  const cancelReason = async (): Promise<Error | undefined> =>
    signal.aborted ? new ActivityRefusal('The worker is draining.') : undefined;
  return runUntilCancelled(context, cancelReason, work);
}

/**
 * Runs `work` and polls `cancelReason`. Once there is a reason, `work` gets a little more time, and then the reason is
 * thrown. A git that hangs is left to its own timeout.
 */
async function runUntilCancelled<T>(
  { settings }: WorkerContext,
  cancelReason: () => Promise<Error | undefined>,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const over = new AbortController();
  const { signal } = over;
  const watch = async (): Promise<never> => {
    for (;;) {
      await sleep(settings.failoverMs / 2, undefined, { signal });
      const error = await cancelReason();
      if (!error) continue;
      await sleep(lastChanceMs(settings.failoverMs), undefined, { signal });
      throw error;
    }
  };
  try {
    return await Promise.race([work(signal), watch()]);
  } finally {
    over.abort();
  }
}
