import { loadPeer } from '../process/optional-deps.ts';

/** In the time after which Temporal takes an activity for dead. The SDK sends only some of them. */
const BEATS = 10;

/** A failure in pawl's own words, which Temporal may keep. */
export class Refusal extends Error {}

/**
 * Runs an activity's work under a heartbeat. The activity ends, and the work does not, if Temporal has given it up.
 * Any fault but a `Refusal` may quote a program's output, so it goes to `onFault` and not into a history.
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
