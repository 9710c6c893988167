import fs from 'node:fs';
import path from 'node:path';
import { Kysely, sql } from 'kysely';
import { cardOf, wordsOf } from '../core/board/card.ts';
import type { Entry } from '../core/events.ts';
import { filingOf } from '../core/loops/filing.ts';
import { type RunResult, resultOf } from '../core/result.ts';
import type { RunState } from '../core/state.ts';
import type { Owner } from '../process/owner.ts';
import { fileRun } from './books.ts';
import { explainStoreFault } from './faults.ts';
import { type Db, migrate, type Tables } from './schema.ts';
import { openSqlite } from './sqlite.ts';

/** The process that drives a run, and the mark on everything that it starts. */
export interface Driver extends Owner {
  mark: string;
}

export interface StoredRun {
  result: RunResult;
  driver?: Driver;
}

export interface Limit {
  until: number;
  message: string;
}

export interface RunFilter {
  limit?: number;
  repository?: string;
  /** A loop's name. */
  loop?: string;
  /** Also the runs that are part of another. */
  children?: boolean;
  /** Only those that are part of this one. */
  parent?: string;
}

export class Store {
  readonly home: string;
  readonly file: string;
  readonly #db: Db;

  private constructor(home: string, file: string, db: Db) {
    this.home = home;
    this.file = file;
    this.#db = db;
  }

  static async open(home: string): Promise<Store> {
    const file = path.join(home, 'pawl.db');
    try {
      fs.mkdirSync(home, { recursive: true, mode: 0o700 });
      const db = new Kysely<Tables>({ dialect: await openSqlite(file) });
      await migrate(db);
      return new Store(fs.realpathSync(home), file, db);
    } catch (error) {
      throw explainStoreFault(error, file);
    }
  }

  close(): Promise<void> {
    return this.#db.destroy();
  }

  /** False if the id is taken. */
  create(entry: Entry, state: RunState, driver: Driver): Promise<boolean> {
    const result = resultOf(state);
    const row = {
      id: result.id,
      created_at: entry.at,
      repository: result.repository,
      parent: result.parent ?? null,
      owner: JSON.stringify(driver),
      words: wordsOf(result),
      ...summary(state, result),
    };
    return this.write(async (db) => {
      const { numInsertedOrUpdatedRows } = await db
        .insertInto('runs')
        .values(row)
        .onConflict((conflict) => conflict.doNothing())
        .executeTakeFirst();
      return Boolean(numInsertedOrUpdatedRows) && insertEntries(db, state, 0, [entry]);
    });
  }

  /** Adds entries from `position` on. False, with nothing added, if another process has written there first. */
  append(position: number, entries: readonly Entry[], state: RunState): Promise<boolean> {
    return this.write(async (db) => {
      if (!(await insertEntries(db, state, position, entries))) return false;
      await db
        .updateTable('runs')
        .set(summary(state, resultOf(state)))
        .where('id', '=', state.id)
        .execute();
      return true;
    });
  }

  entries(run: string, from = 0): Promise<Entry[]> {
    return this.read(async (db) => {
      const rows = await db
        .selectFrom('events')
        .select('entry')
        .where('run', '=', run)
        .where('position', '>=', from)
        .orderBy('position')
        .execute();
      return rows.map(({ entry }) => JSON.parse(entry));
    });
  }

  find(run: string): Promise<StoredRun | undefined> {
    return this.read(async (db) => {
      const row = await db.selectFrom('runs').select(['result', 'owner']).where('id', '=', run).executeTakeFirst();
      return row && storedRun(row);
    });
  }

  /** Newest first. */
  list({ limit, repository, loop, children, parent }: RunFilter): Promise<StoredRun[]> {
    return this.read(async (db) => {
      let query = db.selectFrom('runs').select(['result', 'owner']).orderBy('created_at', 'desc');
      if (parent !== undefined) query = query.where('parent', '=', parent);
      else if (!children) query = query.where('parent', 'is', null);
      if (repository !== undefined) query = query.where('repository', '=', repository);
      if (loop !== undefined)
        query = query.where('id', 'in', db.selectFrom('loop_runs').select('run').where('loop', '=', loop));
      return (await (limit === undefined ? query : query.limit(limit)).execute()).map(storedRun);
    });
  }

  /** The runs that some process is driving, or was when it died. */
  drivers(): Promise<{ run: string; driver: Driver }[]> {
    return this.read(async (db) => {
      const rows = await db.selectFrom('runs').select(['id', 'owner']).where('owner', 'is not', null).execute();
      return rows.map(({ id, owner }) => ({ run: id, driver: JSON.parse(owner ?? '') }));
    });
  }

  /** Changes who drives a run, only if it is still `from`. Of several processes that try, one succeeds. */
  handOver(run: string, from: Driver | undefined, to: Driver | undefined): Promise<boolean> {
    return this.read(async (db) => {
      const update = db
        .updateTable('runs')
        .set({ owner: to ? JSON.stringify(to) : null })
        .where('id', '=', run);
      const held = from ? update.where('owner', '=', JSON.stringify(from)) : update.where('owner', 'is', null);
      return (await held.executeTakeFirst()).numUpdatedRows > 0;
    });
  }

  limitOn(account: string): Promise<Limit | undefined> {
    return this.read((db) =>
      db.selectFrom('limits').select(['until', 'message']).where('account', '=', account).executeTakeFirst(),
    );
  }

  async setLimit(account: string, limit: Limit | undefined): Promise<void> {
    await this.write(async (db) => {
      await db.deleteFrom('limits').where('account', '=', account).execute();
      if (limit)
        await db
          .insertInto('limits')
          .values({ account, ...limit })
          .execute();
    });
  }

  /** What SQLite finds wrong with the file. */
  damage(): Promise<string[]> {
    return this.read(async (db) => {
      const { rows } = await sql<{ quick_check: string }>`pragma quick_check`.execute(db);
      return rows.map((row) => row.quick_check).filter((line) => line !== 'ok');
    });
  }

  /** One transaction, which no other writer interleaves with. `work` must use nothing of the store but `db`. */
  write<T>(work: (db: Db) => Promise<T>): Promise<T> {
    return this.read((db) => db.transaction().execute(work));
  }

  async read<T>(work: (db: Db) => Promise<T>): Promise<T> {
    try {
      return await work(this.#db);
    } catch (error) {
      throw explainStoreFault(error, this.file);
    }
  }
}

function summary(
  state: RunState,
  result: RunResult,
): Pick<Tables['runs'], 'outcome' | 'result' | 'card' | 'changed_at'> {
  const card = JSON.stringify(cardOf(state, result));
  return { outcome: result.outcome, result: JSON.stringify(result), card, changed_at: Date.now() };
}

function storedRun({ result, owner }: { result: string; owner: string | null }): StoredRun {
  return { result: JSON.parse(result), ...(owner && { driver: JSON.parse(owner) }) };
}

async function insertEntries(db: Db, state: RunState, from: number, entries: readonly Entry[]): Promise<boolean> {
  for (const [offset, entry] of entries.entries()) {
    const row = { run: state.id, position: from + offset, entry: JSON.stringify(entry) };
    const inserted = await db
      .insertInto('events')
      .values(row)
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirst();
    // Positions have no gaps, so only the first can be taken.
    if (!inserted.numInsertedOrUpdatedRows) return false;
  }
  const filing = filingOf(state, entries);
  if (filing) await fileRun(db, filing);
  return true;
}
