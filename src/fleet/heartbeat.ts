import { loadPeer } from '../process/peers.ts';

const BEAT_MS = 250;

/** Runs an activity's work under a heartbeat. The activity ends, and the work does not, if Temporal has given it up. */
export async function beating<T>(work: () => Promise<T>): Promise<T> {
  const context = loadPeer<typeof import('@temporalio/activity')>('@temporalio/activity').Context.current();
  const timer = setInterval(() => context.heartbeat(), BEAT_MS);
  try {
    return await Promise.race([work(), context.cancelled]);
  } finally {
    clearInterval(timer);
  }
}
