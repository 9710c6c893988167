// The results and the spend of loops' runs. The rows are written in the same transaction as the events, so a crash
// cannot separate them.

import { sql } from 'kysely';
import type { Account } from '../../core/journal/agent.ts';
import type { LoopInfo } from '../../core/journal/assignment.ts';
import type { CreatedEvent } from '../../core/journal/events.ts';
import type { LoopAndTotal, Spent } from '../../core/loops/daily-budget.ts';
import type { LoopRunUpdate } from '../../core/loops/history/projection.ts';
import type { Attempt, LoopRunStatus } from '../../core/loops/history/run-status.ts';
import type { TrustResult } from '../../core/loops/history/trust.ts';
import { IGNORED_FOR_TRUST } from '../../core/loops/history/trust.ts';
import type { Level } from '../../core/loops/loop.ts';
import type { Db, Tables } from '../schema.ts';

export interface LoopKey {
  project: string;
  loop: string;
}

const RECENT_RUNS = 50;
const ITEMS_PER_QUERY = 500;

export async function updateLoopRun(db: Db, update: LoopRunUpdate): Promise<void> {
  const { project, loop, run, level, status, pushed, at } = update;
  const columns = {
    fate: status,
    pushed,
    at,
    cost_usd: update.costUsd,
    followed: Number(update.followed),
    ...(update.hasNewResult && { settled: 0 }),
  };
  await db
    .insertInto('loop_runs')
    .values({ project, loop, run, level, settled: 1, ...columns })
    .onConflict((conflict) => conflict.column('run').doUpdateSet(columns))
    .execute();
  for (const { id: item, revision } of update.attempts)
    await db
      .insertInto('attempts')
      .values({ project, loop, item, revision, run, matter: update.dedupeKey ?? null })
      .execute();
  for (const { day, tokens, costUsd, runs } of update.spent) {
    await db
      .insertInto('ledger')
      .values({ project, loop, day, tokens, runs, cost_usd: costUsd })
      .onConflict((conflict) =>
        conflict.columns(['project', 'day', 'loop']).doUpdateSet({
          tokens: sql`ledger.tokens + ${tokens}`,
          cost_usd: sql`ledger.cost_usd + ${costUsd}`,
          runs: sql`ledger.runs + ${runs}`,
        }),
      )
      .execute();
  }
}

export async function spentOn(db: Db, { project, loop }: LoopKey, day: string): Promise<LoopAndTotal<Spent>> {
  const totals = db
    .selectFrom('ledger')
    .select(({ fn }) => [fn.sum('tokens').as('tokens'), fn.sum('cost_usd').as('costUsd'), fn.sum('runs').as('runs')])
    .where('project', '=', project)
    .where('day', '=', day);
  const read = async (query: typeof totals): Promise<Spent> => {
    const { tokens, costUsd, runs } = await query.executeTakeFirstOrThrow();
    return { tokens: Number(tokens), costUsd: Number(Number(costUsd).toFixed(9)), runs: Number(runs) };
  };
  return { loop: await read(totals.where('loop', '=', loop)), all: await read(totals) };
}

/** What each loop used on each day since `day`, oldest first. */
export function ledgerSince(db: Db, project: string, day: string): Promise<(Spent & { loop: string; day: string })[]> {
  const query = db.selectFrom('ledger').select(['loop', 'day', 'tokens', 'cost_usd as costUsd', 'runs']);
  return query.where('project', '=', project).where('day', '>=', day).orderBy('day').execute();
}

type AttemptRow = Pick<Tables['loop_runs'], 'run' | 'level' | 'fate' | 'pushed' | 'at'> & { revision: string };

function toAttempt(row: AttemptRow): Attempt {
  return {
    run: row.run,
    revision: row.revision,
    level: row.level as Level,
    status: row.fate as LoopRunStatus,
    pushed: row.pushed ?? undefined,
    at: row.at,
  };
}

/** A loop's attempts on these items, by item id and oldest first. */
export async function readAttempts(db: Db, key: LoopKey, items: readonly string[]): Promise<Map<string, Attempt[]>> {
  const found = new Map<string, Attempt[]>();
  for (let from = 0; from < items.length; from += ITEMS_PER_QUERY) {
    const some = items.slice(from, from + ITEMS_PER_QUERY);
    // Prepared statements are cached by their text, so the list is padded to one of two lengths.
    const padded = Array.from({ length: some.length <= 10 ? 10 : ITEMS_PER_QUERY }, (_, at) => some[at] ?? '');
    const rows = await db
      .selectFrom('attempts')
      .innerJoin('loop_runs', 'loop_runs.run', 'attempts.run')
      .select(['item', 'revision', 'attempts.run', 'level', 'fate', 'pushed', 'at'])
      .where('attempts.project', '=', key.project)
      .where('attempts.loop', '=', key.loop)
      .where('item', 'in', padded)
      .execute();
    for (const row of rows.sort((a, b) => a.at - b.at)) {
      found.set(row.item, [...(found.get(row.item) ?? []), toAttempt(row)]);
    }
  }
  return found;
}

/** The attempts of other loops that have the same dedupe key, oldest first. */
export async function attemptsOfOthers(db: Db, { project, loop }: LoopKey, dedupeKey: string): Promise<Attempt[]> {
  const rows = await db
    .selectFrom('attempts')
    .innerJoin('loop_runs', 'loop_runs.run', 'attempts.run')
    .select(['revision', 'attempts.run', 'attempts.loop as other', 'level', 'fate', 'pushed', 'at'])
    .where('attempts.project', '=', project)
    .where('matter', '=', dedupeKey)
    .execute();
  return rows
    .filter(({ other }) => other !== loop)
    .sort((a, b) => a.at - b.at)
    .map((row) => ({ ...toAttempt(row), other: row.other }));
}

/** A project's runs that have one of these statuses, oldest first. */
export async function runsWithStatus(
  db: Db,
  project: string,
  statuses: LoopRunStatus[],
): Promise<{ run: string; loop: string }[]> {
  const rows = await db
    .selectFrom('loop_runs')
    .select(['run', 'loop', 'at'])
    .where('project', '=', project)
    .where('fate', 'in', statuses)
    .execute();
  return rows.sort((a, b) => a.at - b.at);
}

/** The runs of every project's loops that have not ended. */
export async function openRuns(db: Db): Promise<(LoopKey & { run: string })[]> {
  return db.selectFrom('loop_runs').select(['project', 'loop', 'run']).where('fate', '=', 'open').execute();
}

/** The runs whose result their loop has not recorded yet. */
export function unsettledRuns(db: Db, project: string): Promise<{ run: string; loop: string }[]> {
  return db
    .selectFrom('loop_runs')
    .select(['run', 'loop'])
    .where('project', '=', project)
    .where('settled', '=', 0)
    .execute();
}

export function followedRuns(db: Db, project: string): Promise<{ run: string; loop: string }[]> {
  return db
    .selectFrom('loop_runs')
    .select(['run', 'loop'])
    .where('project', '=', project)
    .where('followed', '=', 1)
    .execute();
}

/**
 * Notes that the loop has recorded a run's result. Returns false if it already had, or if the run has changed since
 * `at`.
 */
export async function markSettled(db: Db, run: string, at: number): Promise<boolean> {
  const update = db.updateTable('loop_runs').set({ settled: 1 }).where('run', '=', run).where('settled', '=', 0);
  return (await update.where('at', '=', at).executeTakeFirst()).numUpdatedRows > 0;
}

/** The latest runs that ended well or badly, newest first. */
export async function readTrustResults(db: Db, { project, loop }: LoopKey): Promise<TrustResult[]> {
  const rows = await db
    .selectFrom('loop_runs')
    .select(['run', 'level', 'fate', 'at'])
    .where('project', '=', project)
    .where('loop', '=', loop)
    .where('fate', 'not in', IGNORED_FOR_TRUST)
    .orderBy('at', 'desc')
    .limit(RECENT_RUNS)
    .execute();
  return rows.map(({ run, level, fate, at }) => ({ run, level: level as Level, status: fate as LoopRunStatus, at }));
}

export async function findLastReport(db: Db, { project, loop }: LoopKey): Promise<string | undefined> {
  const latest = db.selectFrom('loop_runs').select('run').where('project', '=', project).where('loop', '=', loop);
  const runs = (await latest.orderBy('at', 'desc').limit(RECENT_RUNS).execute()).map(({ run }) => run);
  if (runs.length === 0) return undefined;
  // Sorting and filtering are done here and not in SQL, so that the database always uses the primary key's index.
  const rows = await db.selectFrom('runs').select(['id', 'outcome', 'created_at']).where('id', 'in', runs).execute();
  return rows.filter(({ outcome }) => outcome === 'reported').sort((a, b) => b.created_at - a.created_at)[0]?.id;
}

/** When the loop's last report was begun, and on which commit. */
export async function readLastReportStart(db: Db, key: LoopKey): Promise<LoopInfo['lastReport']> {
  const run = await findLastReport(db, key);
  const created = run === undefined ? undefined : await readCreation(db, run);
  return created && { at: created.at, commit: created.origin.base };
}

/** The accounts that paid for the loop's latest run. Empty if the loop has had no run. */
export async function readLastAccounts(db: Db, { project, loop }: LoopKey): Promise<Record<string, Account>> {
  const runs = db.selectFrom('loop_runs').select('run').where('project', '=', project).where('loop', '=', loop);
  const latest = await runs.orderBy('at', 'desc').limit(1).executeTakeFirst();
  return (latest && (await readCreation(db, latest.run))?.accounts) ?? {};
}

async function readCreation(db: Db, run: string): Promise<(CreatedEvent & { at: number }) | undefined> {
  const events = db.selectFrom('events').select('entry').where('run', '=', run);
  const first = await events.where('position', '=', 0).executeTakeFirst();
  return first && JSON.parse(first.entry);
}

/** How many of a loop's runs have one status, and what they cost together. */
export interface StatusCount {
  loop: string;
  status: LoopRunStatus;
  runs: number;
  costUsd: number | null;
}

export async function countRunsByStatus(db: Db, project: string): Promise<StatusCount[]> {
  const rows = await db
    .selectFrom('loop_runs')
    .select(({ fn }) => ['loop', 'fate', fn.countAll().as('runs'), fn.sum<number | null>('cost_usd').as('costUsd')])
    .where('project', '=', project)
    .groupBy(['loop', 'fate'])
    .execute();
  return rows.map((row) => ({
    loop: row.loop,
    status: row.fate as LoopRunStatus,
    runs: Number(row.runs),
    costUsd: row.costUsd,
  }));
}
