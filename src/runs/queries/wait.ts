// Waits for runs that other processes drive.

import { setTimeout as sleep } from 'node:timers/promises';
import type { RunResult } from '../../core/views/result.ts';
import type { StoredRun } from '../../store/store.ts';
import type { Host } from '../host.ts';
import { noSuchRun } from '../journal.ts';
import { isDriven, withLiveState } from './runs.ts';

const POLL_MS = 200;

/** Whether the run goes on without a person. A goal in To do, or one whose process has died, does not. */
export function isActive(stored: StoredRun): boolean {
  const { outcome, fleet } = stored.result;
  if (outcome !== null) return false;
  return fleet !== undefined || isDriven(stored);
}

/** The results in the order of `ids`, once no run is active, or when `signal` fires. */
export async function waitForRuns({ store }: Host, ids: readonly string[], signal?: AbortSignal): Promise<RunResult[]> {
  const find = async (id: string): Promise<StoredRun> => (await store.find(id)) ?? Promise.reject(noSuchRun(id));
  // A run that has ended keeps its driver for a moment, and the caller's next command would find it busy.
  const isBusy = (run: StoredRun): boolean => isActive(run) || isDriven(run);
  for (;;) {
    const runs = await Promise.all(ids.map(find));
    if (signal?.aborted || !runs.some(isBusy)) return runs.map(withLiveState);
    await sleep(POLL_MS);
  }
}
