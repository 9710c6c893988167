// Reads the runs that have ended, a page at a time, each with its stored summary if that is up to date.
import type { SelectQueryBuilder } from 'kysely';
import { type RunSummary, SUMMARY_VERSION } from '../../core/learning/insights/run-summary.ts';
import type { Db, Tables } from '../schema.ts';

const PAGE = 200;

export interface SummaryFilter {
  since?: number;
  until?: number;
  repository?: string;
}

export interface SummarizedRun {
  id: string;
  createdAt: number;
  changedAt: number;
  summary?: RunSummary;
}

/** Includes runs that have not ended, because a filter on the outcome would keep SQLite from using the index by age. */
function topRuns(db: Db, { since = 0, until, repository }: SummaryFilter): SelectQueryBuilder<Tables, 'runs', object> {
  let query = db.selectFrom('runs').where('parent', 'is', null).where('created_at', '>=', since);
  if (until !== undefined) query = query.where('created_at', '<=', until);
  return repository === undefined ? query : query.where('repository', '=', repository);
}

export async function firstRunAt(db: Db, filter: SummaryFilter): Promise<number | undefined> {
  return (await topRuns(db, filter).select('created_at').orderBy('created_at').limit(1).executeTakeFirst())?.created_at;
}

/** Newest first. `next` is the filter for the page after this one, which begins after the run `below`. */
export async function readSummaryPage(
  db: Db,
  filter: SummaryFilter & { below?: string },
): Promise<{ runs: SummarizedRun[]; next?: SummaryFilter & { below: string } }> {
  const { until = 0, below } = filter;
  const rows = await topRuns(db, filter)
    .leftJoin('traces', 'traces.run', 'runs.id')
    .select(['id', 'outcome', 'created_at', 'runs.changed_at', 'traces.changed_at as traced_at', 'version', 'trace'])
    .$if(below !== undefined, (query) =>
      query.where((where) => where('created_at', '<', until).or('id', '<', below ?? '')),
    )
    .orderBy('created_at', 'desc')
    .orderBy('id', 'desc')
    .limit(PAGE)
    .execute();
  const last = rows[PAGE - 1];
  return {
    runs: rows
      .filter(({ outcome }) => outcome !== null)
      .map((row): SummarizedRun => {
        const isCurrent = row.traced_at === row.changed_at && row.version === SUMMARY_VERSION;
        return {
          id: row.id,
          createdAt: row.created_at,
          changedAt: row.changed_at,
          summary: row.trace && isCurrent ? JSON.parse(row.trace) : undefined,
        };
      }),
    next: last && { ...filter, until: last.created_at, below: last.id },
  };
}

export async function saveSummaries(db: Db, runs: readonly SummarizedRun[]): Promise<void> {
  for (const { id: run, changedAt, summary } of runs) {
    const row = { run, changed_at: changedAt, version: SUMMARY_VERSION, trace: JSON.stringify(summary) };
    await db
      .insertInto('traces')
      .values(row)
      .onConflict((conflict) => conflict.column('run').doUpdateSet(row))
      .execute();
  }
}
