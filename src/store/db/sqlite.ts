import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  type Driver,
  SqliteDialect,
  type SqliteStatement,
} from 'kysely';
import { classifySqliteError } from './sqlite-errors.ts';

const BUSY_TIMEOUT_MS = 30_000;
/** Earlier versions can lose a commit when processes write and checkpoint at once. */
const FIRST_SAFE_SQLITE = '3.51.3';

interface Statement {
  all(...values: unknown[]): unknown[];
  run(...values: unknown[]): ReturnType<SqliteStatement['run']>;
}

interface Database {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

/** Node's own SQLite where it is new enough, and otherwise a prebuilt one with the same API. */
export function sqliteModule(): 'node:sqlite' | '@photostructure/sqlite' {
  const version = process.versions.sqlite;
  const safe = version !== undefined && versionNumber(version) >= versionNumber(FIRST_SAFE_SQLITE);
  return safe ? 'node:sqlite' : '@photostructure/sqlite';
}

/** SQLite's own numbering, in which 3.51.3 is 3051003. `localeCompare` would add 10 ms to every start, to load ICU. */
function versionNumber(version: string): number {
  const [major = 0, minor = 0, patch = 0] = version.split('.').map(Number);
  return major * 1_000_000 + minor * 1000 + patch;
}

export function loadSqlite(): new (file: string) => Database {
  // Some versions of Node announce that the module is experimental, which is nothing that a user can act on.
  const { emitWarning } = process;
  process.emitWarning = (): void => {};
  try {
    return createRequire(import.meta.url)(sqliteModule()).DatabaseSync;
  } finally {
    process.emitWarning = emitWarning;
  }
}

export async function openSqlite(file: string): Promise<Dialect> {
  const database = new (loadSqlite())(file);
  try {
    // In WAL mode, NORMAL loses nothing when a process dies. A power cut can lose the last events but damages nothing.
    database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA synchronous = NORMAL`);
    await switchToWal(database);
  } catch (error) {
    database.close();
    throw error;
  }
  const statements = new Map<string, SqliteStatement>();
  const prepare = (sql: string): SqliteStatement => {
    const statement = statements.get(sql) ?? toKyselyStatement(sql, database.prepare(sql));
    statements.set(sql, statement);
    return statement;
  };
  return new ImmediateDialect({ database: { prepare, close: (): void => database.close() } });
}

/**
 * This statement ignores `busy_timeout`, and processes that create the store at the same time all run it. So it is
 * retried.
 */
async function switchToWal(database: Database): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      database.exec('PRAGMA journal_mode = WAL');
      return;
    } catch (error) {
      if (tries === 100 || classifySqliteError(error) !== 'busy') throw error;
      await sleep(10 + Math.random() * 40);
    }
  }
}

function toKyselyStatement(sql: string, statement: Statement): SqliteStatement {
  return {
    reader: /^\s*(select|pragma|with)\b|\breturning\b/i.test(sql),
    all: (values) => statement.all(...values),
    run: (values) => statement.run(...values),
    iterate: (values) => statement.all(...values).values(),
  };
}

/**
 * Takes the write lock when a transaction begins. A transaction that reads first and asks for the lock later fails
 * without waiting.
 */
class ImmediateDialect extends SqliteDialect {
  override createDriver(): Driver {
    return Object.assign(super.createDriver(), {
      async beginTransaction(connection: DatabaseConnection): Promise<void> {
        await connection.executeQuery(CompiledQuery.raw('begin immediate'));
      },
      async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
        // On a full disk SQLite has already rolled back, and the error from a second rollback would hide the cause.
        await connection.executeQuery(CompiledQuery.raw('rollback')).catch(() => {});
      },
    });
  }
}
