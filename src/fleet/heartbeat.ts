import { loadOptionalDependency } from '../process/optional-deps.ts';

/**
 * Heartbeats in each heartbeat timeout, after which Temporal takes an activity for dead. The SDK sends only some of
 * them.
 */
const BEATS_PER_TIMEOUT = 10;

/** An activity's failure whose message pawl wrote itself, so that Temporal may store it in a history. */
export class ActivityRefusal extends Error {}

/**
 * Runs an activity's work and sends heartbeats. If Temporal cancels the activity, this rejects, but the work goes on.
 * Any error but an `ActivityRefusal` may quote a program's output, so it goes to `onError` and not into a history.
 */
export async function withHeartbeat<T>(work: () => Promise<T>, onError: (error: unknown) => void): Promise<T> {
  const context =
    loadOptionalDependency<typeof import('@temporalio/activity')>('@temporalio/activity').Context.current();
  const timer = setInterval(() => context.heartbeat(), (context.info.heartbeatTimeoutMs ?? 1000) / BEATS_PER_TIMEOUT);
  const hideError = (error: unknown): never => {
    if (error instanceof ActivityRefusal) throw error;
    onError(error);
    throw new ActivityRefusal('It failed. The worker’s log says why.');
  };
  try {
    return await Promise.race([work().catch(hideError), context.cancelled]);
  } finally {
    clearInterval(timer);
  }
}
