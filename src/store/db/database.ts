// The connection to SQLite or PostgreSQL, and its transactions.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Kysely, sql } from 'kysely';
import { type Db, migrate, type Tables } from '../schema.ts';
import { leaveReceipt } from '../tables/cache.ts';
import { explainStoreError } from './errors.ts';
import { excludeWriters, isOutage, openPostgres, shownUrl } from './postgres.ts';
import { openSqlite } from './sqlite.ts';

const RETRY_FOR_MS = 10_000;
const RETRY_MS = 200;

type Connection = Pick<Database, 'home' | 'file' | 'shared'> & { db: Db };

export async function connect(home: string, url: string | undefined): Promise<Connection> {
  const server = url ? openPostgres(url) : undefined;
  const file = url ? shownUrl(url) : path.join(home, 'pawl.db');
  let db: Db | undefined;
  try {
    fs.mkdirSync(home, { recursive: true, mode: 0o700 });
    db = new Kysely<Tables>({ dialect: server ?? (await openSqlite(file)) });
    await migrate(db, excludeWriters);
    return { home: fs.realpathSync(home), file, db, shared: server !== undefined };
  } catch (error) {
    if (server) await db?.destroy();
    throw explainStoreError(error, file);
  }
}

export class Database {
  readonly home: string;
  /** The SQLite file, or the PostgreSQL server's address. */
  readonly file: string;
  /** True for PostgreSQL, which other machines use too. */
  readonly shared: boolean;
  /** How long a query is retried while the server is unreachable. */
  patienceMs = RETRY_FOR_MS;
  readonly #db: Db;
  /** Receipts (idempotency keys) of transactions that have committed. The next `exactlyOnce` deletes them. */
  readonly #receipts: string[] = [];

  protected constructor({ home, file, db, shared }: Connection) {
    this.home = home;
    this.file = file;
    this.#db = db;
    this.shared = shared;
  }

  close(): Promise<void> {
    return this.#db.destroy();
  }

  /** The problems that SQLite's integrity check finds in the file. */
  damage(): Promise<string[]> {
    return this.withRetry(async (db) => {
      if (this.shared) return [];
      const { rows } = await sql<{ quick_check: string }>`pragma quick_check`.execute(db);
      return rows.map((row) => row.quick_check).filter((line) => line !== 'ok');
    });
  }

  /** One transaction, during which no other locked transaction runs. `work` must reach the store only through `db`. */
  lockedTransaction<T>(work: (db: Db) => Promise<T>): Promise<T> {
    return this.exactlyOnce(async (db) => {
      await excludeWriters(db);
      return work(db);
    });
  }

  /**
   * A transaction that takes effect once, even if the server's answer to the commit is lost. The retry then finds the
   * receipt of the first try, and returns that try's result.
   */
  protected async exactlyOnce<T>(work: (db: Db) => Promise<T>): Promise<T> {
    if (!this.shared) return this.transaction(work);
    const receipt = randomUUID();
    let answer: T;
    const committed = await this.transaction(async (db) => {
      if (await leaveReceipt(db, receipt, this.#receipts.splice(0))) answer = await work(db);
      return answer;
    });
    this.#receipts.push(receipt);
    return committed;
  }

  /**
   * A transaction about one run. It may be retried, so `work` must be safe to do twice. On a server, transactions about
   * other runs go on at the same time.
   */
  transaction<T>(work: (db: Db) => Promise<T>): Promise<T> {
    return this.withRetry((db) => db.transaction().execute(work));
  }

  /**
   * Runs `work` outside a transaction, and again if the server becomes unreachable. Use it for reads, and for a single
   * write that is safe to do twice.
   */
  async withRetry<T>(work: (db: Db) => Promise<T>, patienceMs: number = this.patienceMs): Promise<T> {
    for (const began = performance.now(); ; await sleep(RETRY_MS)) {
      try {
        return await work(this.#db);
      } catch (error) {
        if (!this.shared || !isOutage(error) || performance.now() - began >= patienceMs)
          throw explainStoreError(error, this.file);
      }
    }
  }

  /** Runs `work` outside a transaction, with no retry. */
  once<T>(work: (db: Db) => Promise<T>): Promise<T> {
    return work(this.#db).catch((error) => Promise.reject(explainStoreError(error, this.file)));
  }
}
