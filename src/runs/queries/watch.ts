// The runs that `pawl watch` shows, with what each is doing.

import type { RunResult } from '../../core/views/result.ts';
import { LANDINGS } from '../../store/schema.ts';
import type { StoredRun } from '../../store/store.ts';
import { readCard } from '../../store/tables/cards.ts';
import type { Host } from '../host.ts';
import { lastOutput } from './log-files.ts';
import { withLiveState } from './runs.ts';
import { isActive } from './wait.ts';

const RUNS_READ = 100;
/** A run that has ended and needs nothing stays in the table for this long. */
const ENDED_SHOWN_MS = 86_400_000;

export interface WatchedRun {
  result: RunResult;
  /** The current step, and the last line that an agent has printed in it. */
  doing?: string;
}

/** First the runs that need a person, then those at work, and then the rest. */
export async function readWatchedRuns(host: Host, repository: string | undefined): Promise<WatchedRun[]> {
  const { store } = host;
  const landings = await store.list({ parent: LANDINGS, repository, limit: 5 });
  const runs = [...landings.filter(isActive), ...(await store.list({ repository, limit: RUNS_READ }))];
  const rank = (run: StoredRun): number => {
    if (isActive(run)) return 1;
    if (run.result.state === 'in-conversation') return 2;
    return run.result.outcome === 'needs-human' || run.result.outcome === null ? 0 : 2;
  };
  const shown = runs.filter((run) => rank(run) < 2 || Date.now() - Date.parse(run.result.updatedAt) < ENDED_SHOWN_MS);
  return Promise.all(
    shown
      .sort((a, b) => rank(a) - rank(b))
      .map(async (run) => ({
        result: withLiveState(run),
        doing: isActive(run) ? await readActivity(host, run.result.id) : undefined,
      })),
  );
}

async function readActivity({ store }: Host, id: string): Promise<string | undefined> {
  const card = await store.withRetry((db) => readCard(db, id));
  const line = card && lastOutput(store.home, [id, ...card.working])?.line;
  return card?.doing && [card.doing, line].filter(Boolean).join(': ');
}
