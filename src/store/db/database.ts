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

const PATIENCE_MS = 10_000;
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
  /** Its file, or its server's address. */
  readonly file: string;
  /** It is PostgreSQL, and other machines use it too. */
  readonly shared: boolean;
  /** How long a query waits for a server that is away. */
  patienceMs = PATIENCE_MS;
  readonly #db: Db;
  /** Those that have served, and go with the next write. */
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

  /** What SQLite finds wrong with the file. */
  damage(): Promise<string[]> {
    return this.withRetry(async (db) => {
      if (this.shared) return [];
      const { rows } = await sql<{ quick_check: string }>`pragma quick_check`.execute(db);
      return rows.map((row) => row.quick_check).filter((line) => line !== 'ok');
    });
  }

  /** One transaction, which no other writer interleaves with. `work` must use nothing of the store but `db`. */
  lockedTransaction<T>(work: (db: Db) => Promise<T>): Promise<T> {
    return this.exactlyOnce(async (db) => {
      await excludeWriters(db);
      return work(db);
    });
  }

  /** The answer to a commit can be lost. The next try then finds the receipt, and returns what the first had come to. */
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

  /** One transaction about one run, which must bear being made twice. On a server, those of other runs go on beside it. */
  transaction<T>(work: (db: Db) => Promise<T>): Promise<T> {
    return this.withRetry((db) => db.transaction().execute(work));
  }

  /** `work` is done again if the server goes away under it. */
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

  /** With no second try. */
  once<T>(work: (db: Db) => Promise<T>): Promise<T> {
    return work(this.#db).catch((error) => Promise.reject(explainStoreError(error, this.file)));
  }
}
