import { loadPeer } from '../process/optional-deps.ts';

/**
 * Heartbeats in each heartbeat timeout, after which Temporal takes an activity for dead. The SDK sends only some of
 * them.
 */
const BEATS = 10;

/** An activity's failure whose message pawl wrote itself, so that Temporal may store it in a history. */
export class Refusal extends Error {}

/**
 * Runs an activity's work and sends heartbeats. If Temporal cancels the activity, this rejects, but the work goes on.
 * Any error but an `ActivityRefusal` may quote a program's output, so it goes to `onError` and not into a history.
 */
export async function beating<T>(work: () => Promise<T>, onFault: (error: unknown) => void): Promise<T> {
  const context = loadPeer<typeof import('@temporalio/activity')>('@temporalio/activity').Context.current();
  const timer = setInterval(() => context.heartbeat(), (context.info.heartbeatTimeoutMs ?? 1000) / BEATS);
  const withheld = (error: unknown): never => {
    if (error instanceof Refusal) throw error;
    onFault(error);
    throw new Refusal('It failed. The worker’s log says why.');
  };
  try {
    return await Promise.race([work().catch(withheld), context.cancelled]);
  } finally {
    clearInterval(timer);
  }
}
