// Waits for an `origin` that is unreachable or does not answer.
import { setTimeout as sleep } from 'node:timers/promises';
import { lastChanceMs, originRetryMs } from '../core/run/failover.ts';
import type { Journal } from '../runs/journal.ts';
import { OriginFault } from '../workspace/mirrors/mirror.ts';
import { Refusal } from './heartbeat.ts';
import { Left } from './step-gate.ts';
import { logFault, type WorkerContext } from './worker-context.ts';

export function patiently<T>(
  post: WorkerContext,
  journal: Journal,
  work: () => Promise<T>,
  pushing: boolean,
): Promise<T> {
  const { settings, observer, hurry } = post;
  const leaving = pushing ? hurry : observer.signal;
  const stopped = (): boolean => journal.state.steering.stop !== undefined;
  // The error to give up with if the run is stopped. A push has none until it has failed: it may only be slow, and it
  // carries the turn's work.
  let fault = pushing ? undefined : new OriginFault('origin does not answer.', false, false);
  const objection = async (): Promise<Error | undefined> => {
    // Read the journal here, because nothing else looks for a stop before the driver has started.
    await journal.refresh();
    if (!stopped()) return leaving.aborted ? new Left() : undefined;
    return fault ?? (leaving.aborted ? new OriginFault('origin does not answer.', true, false) : undefined);
  };
  return whileWanted(post, objection, async (signal) => {
    for (const began = performance.now(); ; await sleep(settings.failoverMs / 2, undefined, { signal })) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof OriginFault) || (stopped() && !pushing)) throw error;
        fault = error;
        logFault(observer, journal.state.id)(`It waits for origin, since ${error.message}`);
        if (leaving.aborted && !stopped()) throw new Left();
        if (performance.now() - began > originRetryMs(error, settings.failoverMs)) throw error;
      }
    }
  });
}

/** Gives up on `work` when the worker drains. Use it for work that another worker or `pawl gc` can do instead. */
export function unlessDrained<T>(post: WorkerContext, work: () => Promise<T>): Promise<T> {
  const { signal } = post.observer;
  return whileWanted(post, async () => (signal.aborted ? new Refusal('The worker is draining.') : undefined), work);
}

/**
 * Runs `work` and polls `cancelReason`. Once there is a reason, `work` gets a little more time, and then the reason is
 * thrown. A git that hangs is left to its own timeout.
 */
async function whileWanted<T>(
  { settings }: WorkerContext,
  objection: () => Promise<Error | undefined>,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const over = new AbortController();
  const { signal } = over;
  const watch = async (): Promise<never> => {
    for (;;) {
      await sleep(settings.failoverMs / 2, undefined, { signal });
      const error = await objection();
      if (error) throw await sleep(lastChanceMs(settings.failoverMs), error, { signal });
    }
  };
  try {
    return await Promise.race([work(signal), watch()]);
  } finally {
    over.abort();
  }
}
