// The store of runs: their journals, and which process drives each.

import { setTimeout as sleep } from 'node:timers/promises';
import type { JournalEntry } from '../core/journal/events.ts';
import type { RunState } from '../core/journal/state.ts';
import { loopRunUpdate } from '../core/loops/history/projection.ts';
import { buildCard, buildSearchText } from '../core/views/card.ts';
import { buildRunResult, type RunResult } from '../core/views/result.ts';
import { connect, Database } from './db/database.ts';
import type { Db, Tables } from './schema.ts';
import { LANDINGS } from './schema.ts';
import {
  type Driver,
  Fenced,
  heldColumn,
  leaseExpired,
  leaseFor,
  ownerText,
  parseDriver,
  renewLeases,
} from './tables/leases.ts';
import { updateLoopRun } from './tables/loop-runs.ts';

export type { Driver };

/** In a shared store, how long a driver keeps a run after its last renewal. */
const LEASE_MS = 10_000;

export interface StoredRun {
  result: RunResult;
  driver?: Driver;
}

export interface StoredRateLimit {
  until: number;
  message: string;
}

export interface RunFilter {
  limit?: number;
  repository?: string;
  /** A loop's name. */
  loop?: string;
  /** Include subruns. */
  children?: boolean;
  /** Only the subruns of the run with this id. */
  parent?: string;
}

export class Store extends Database {
  leaseMs = LEASE_MS;
  /** The `owner` column's value for each run that this process drives, by run id. */
  readonly #owned = new Map<string, string>();
  /** The `owner` values of this process's drivers whose run was taken by another process. */
  readonly #replaced = new Set<string>();
  #renewing = false;

  /** With `url` the store is on that server, and `home` holds only this machine's files. */
  static async open(home: string, url?: string): Promise<Store> {
    return new Store(await connect(home, url));
  }

  override close(): Promise<void> {
    this.#owned.clear();
    return super.close();
  }

  /** Creates a run with its first entry. Returns false if the id is taken. */
  async create(entry: JournalEntry, state: RunState, driver: Driver): Promise<boolean> {
    const result = buildRunResult(state);
    const row = {
      id: result.id,
      created_at: entry.at,
      repository: result.repository,
      parent: result.parent ?? (result.landing ? LANDINGS : null),
      owner: ownerText(driver),
      words: buildSearchText(result),
      ...runColumns(state, result),
    };
    const created = await this.exactlyOnce(async (db) => {
      const { numInsertedOrUpdatedRows } = await db
        .insertInto('runs')
        .values({ ...row, ...leaseFor(db, this.leaseMs) })
        .onConflict((conflict) => conflict.doNothing())
        .executeTakeFirst();
      return Boolean(numInsertedOrUpdatedRows) && insertEntries(db, state, 0, [entry]);
    });
    if (created) this.#own(result.id, driver);
    return created;
  }

  /**
   * Adds entries from `position` on. Returns false, and adds nothing, if another process has written there first.
   * Throws if `owner` no longer has the run. The write and that check are one transaction.
   */
  append(position: number, entries: readonly JournalEntry[], state: RunState, owner?: Driver): Promise<boolean> {
    return this.transaction(async (db) => {
      if (!(await insertEntries(db, state, position, entries))) return false;
      let update = db
        .updateTable('runs')
        .set(runColumns(state, buildRunResult(state)))
        .where('id', '=', state.id);
      if (owner) update = update.where('owner', '=', ownerText(owner));
      const { numUpdatedRows } = await update.executeTakeFirst();
      if (!numUpdatedRows) throw new Fenced(state.id);
      return true;
    });
  }

  entries(run: string, from = 0, patienceMs?: number): Promise<JournalEntry[]> {
    return this.withRetry(async (db) => {
      const rows = await db
        .selectFrom('events')
        .select('entry')
        .where('run', '=', run)
        .where('position', '>=', from)
        .orderBy('position')
        .execute();
      return rows.map(({ entry }) => JSON.parse(entry));
    }, patienceMs);
  }

  find(run: string): Promise<StoredRun | undefined> {
    return this.withRetry(async (db) => {
      const row = await db
        .selectFrom('runs')
        .select(['result', 'owner', heldColumn(db)])
        .where('id', '=', run)
        .executeTakeFirst();
      return row && storedRun(row);
    });
  }

  /** Newest first. */
  list({ limit, repository, loop, children, parent }: RunFilter): Promise<StoredRun[]> {
    return this.withRetry(async (db) => {
      let query = db
        .selectFrom('runs')
        .select(['result', 'owner', heldColumn(db)])
        .orderBy('created_at', 'desc');
      if (parent !== undefined) query = query.where('parent', '=', parent);
      else if (!children) query = query.where('parent', 'is', null);
      if (repository !== undefined) query = query.where('repository', '=', repository);
      if (loop !== undefined)
        query = query.where('id', 'in', db.selectFrom('loop_runs').select('run').where('loop', '=', loop));
      if (limit !== undefined) query = query.limit(limit);
      return (await query.execute()).map(storedRun);
    });
  }

  /** The runs that have a driver, whether its process is alive or dead. */
  drivers(): Promise<{ run: string; driver: Driver }[]> {
    return this.withRetry(async (db) => {
      const rows = await db.selectFrom('runs').select(['id', 'owner']).where('owner', 'is not', null).execute();
      return rows.map(({ id, owner }) => ({ run: id, driver: JSON.parse(owner ?? '') }));
    });
  }

  /**
   * Changes a run's driver, but only if that is still `from`. Of several processes that try, one succeeds. If the lease
   * of `from` had ended when it was read, it must not have been renewed since.
   */
  async handOver(run: string, from: Driver | undefined, to: Driver | undefined): Promise<boolean> {
    const before = from && ownerText(from);
    const after = to && ownerText(to);
    if (!to && this.#owned.get(run) === before) this.#owned.delete(run);
    if (!to) this.#replaced.delete(before ?? '');
    const { numUpdatedRows } = await this.withRetry((db) =>
      db
        .updateTable('runs')
        .set({ owner: after ?? null, ...leaseFor(db, this.leaseMs) })
        .where('id', '=', run)
        // The second condition covers a retry: a try whose answer was lost may have succeeded.
        .where((where) =>
          where.or([
            where.and([
              before ? where('owner', '=', before) : where('owner', 'is', null),
              ...(from?.held === false ? [leaseExpired(db, from)] : []),
            ]),
            where('owner', '=', after ?? ''),
          ]),
        )
        .executeTakeFirst(),
    );
    if (to && numUpdatedRows > 0) this.#own(run, to);
    return numUpdatedRows > 0;
  }

  /**
   * Renews the lease, so that no other process can take the run until it ends. Returns false if another process already
   * has the run.
   */
  async confirm(run: string, driver: Driver): Promise<boolean> {
    const owned = new Map([[run, ownerText(driver)]]);
    const renewed = await this.withRetry((db) => renewLeases(db, owned, this.leaseMs));
    return renewed.length > 0;
  }

  /** Whether the last renewal found that another process has this driver's run. It makes no query. */
  isReplaced(driver: Driver): boolean {
    return this.#replaced.size > 0 && this.#replaced.has(ownerText(driver));
  }

  #own(run: string, driver: Driver): void {
    if (!this.shared) return;
    this.#owned.set(run, ownerText(driver));
    if (!this.#renewing) void this.#renew();
  }

  async #renew(): Promise<void> {
    this.#renewing = true;
    while (this.#owned.size > 0) {
      await sleep(this.leaseMs / 5, undefined, { ref: false });
      const asked = new Map(this.#owned);
      const kept = await this.once((db) => renewLeases(db, asked, this.leaseMs)).catch(() => [...asked.keys()]);
      for (const [run, owner] of asked)
        if (!kept.includes(run) && this.#owned.get(run) === owner) this.#replaced.add(owner);
    }
    this.#renewing = false;
  }

  limitOn(account: string): Promise<StoredRateLimit | undefined> {
    return this.withRetry((db) =>
      db.selectFrom('limits').select(['until', 'message']).where('account', '=', account).executeTakeFirst(),
    );
  }

  async setLimit(account: string, limit: StoredRateLimit | undefined): Promise<void> {
    await this.lockedTransaction(async (db) => {
      await db.deleteFrom('limits').where('account', '=', account).execute();
      if (limit)
        await db
          .insertInto('limits')
          .values({ account, ...limit })
          .execute();
    });
  }
}

function runColumns(
  state: RunState,
  result: RunResult,
): Pick<Tables['runs'], 'outcome' | 'result' | 'card' | 'changed_at'> {
  const card = JSON.stringify(buildCard(state, result));
  return { outcome: result.outcome, result: JSON.stringify(result), card, changed_at: Date.now() };
}

function storedRun(row: { result: string; owner: string | null; held: boolean | null }): StoredRun {
  return { result: JSON.parse(row.result), ...(row.owner && { driver: parseDriver(row) }) };
}

async function insertEntries(
  db: Db,
  state: RunState,
  from: number,
  entries: readonly JournalEntry[],
): Promise<boolean> {
  for (const [offset, entry] of entries.entries()) {
    const row = { run: state.id, position: from + offset, entry: JSON.stringify(entry) };
    const inserted = await db
      .insertInto('events')
      .values(row)
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirst();
    // Positions have no gaps, so only the first entry can conflict.
    if (!inserted.numInsertedOrUpdatedRows) return false;
  }
  const update = loopRunUpdate(state, entries);
  if (update) await updateLoopRun(db, update);
  return true;
}
