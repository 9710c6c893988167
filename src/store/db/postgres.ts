// PostgreSQL, the store that a fleet shares. The queries are the same as for SQLite, and this file holds what differs.
import { type Dialect, PostgresAdapter, PostgresDialect, type PostgresPoolClient, type RawBuilder, sql } from 'kysely';
import { errorCode, errorMessage, InputError } from '../../core/shared/errors.ts';
import { loadOptionalDependency } from '../../process/optional-deps.ts';
import type { Db } from '../schema.ts';

/** "pawl" in ASCII. */
const WRITE_LOCK = 0x7061776c;
/** The type ids of `bigint` and `numeric`, which pg would otherwise return as strings. */
const NUMBER_TYPES = [20, 1700];
const CONNECTIONS = 8;
/** A frozen client loses its locks after this long. */
const IDLE_IN_TRANSACTION_MS = 5000;
/**
 * The limit is set in each transaction. PgBouncer refuses it as a parameter of the connection, and would pass a setting
 * of the session on to other clients.
 */
const BEGIN = `begin; set local idle_in_transaction_session_timeout = ${IDLE_IN_TRANSACTION_MS}`;
const QUERY_TIMEOUT_MS = 30_000;
/** The SQLSTATE codes and Node's system codes for a server that is unreachable, shutting down or out of connections. */
const OUTAGE_CODE = /^(08|57P0|53300|25P03|ECONN|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|EAI_AGAIN|ENOTFOUND)/;
/** Node's codes for a failed TLS handshake or a rejected certificate. */
const TLS_CODE = /^ERR_(O?SSL|TLS)_|CERT|CRL|^UNABLE_TO_|^INVALID_(CA|PURPOSE)$|^HOSTNAME_MISMATCH$/;
/** The errors that pg raises itself have no code, so they can only be recognised by their messages. */
const OUTAGE_MESSAGE = /Connection terminated|not queryable|timeout exceeded when|Query read timeout/;
const HANDSHAKE_MESSAGE = /SSL|SASL|certificate/;

/** The server's clock, in epoch milliseconds. Machines need not agree on the time for a lease to hold. */
export const NOW: RawBuilder<number> = sql`(extract(epoch from clock_timestamp()) * 1000)::bigint`;

export function isShared(db: Db): boolean {
  return db.getExecutor().adapter instanceof PostgresAdapter;
}

/** Call this in a transaction. Other transactions that call it wait until this one ends. SQLite does that by itself. */
export async function excludeWriters(db: Db): Promise<void> {
  if (isShared(db)) await sql`select pg_advisory_xact_lock(${sql.lit(WRITE_LOCK)})`.execute(db);
}

/** Whether the server is unreachable, and may come back. */
export function isOutage(error: unknown): boolean {
  const code = errorCode(error);
  return code === undefined ? OUTAGE_MESSAGE.test(errorMessage(error)) : OUTAGE_CODE.test(code);
}

/** Whether an error comes from the server or from the connection to it. */
export function isServerError(error: unknown): boolean {
  if (isOutage(error)) return true;
  // Every error that the server sends has a `severity`, and every failed system call has a `syscall`.
  if (error instanceof Error && ('severity' in error || 'syscall' in error)) return true;
  const code = errorCode(error);
  return code === undefined ? HANDSHAKE_MESSAGE.test(errorMessage(error)) : TLS_CODE.test(code);
}

/** The address without its user, password and query, for messages. */
export function shownUrl(url: string): string {
  const { protocol, host, pathname } = new URL(url);
  return `${protocol}//${host}${pathname}`;
}

export function openPostgres(url: string): Dialect {
  if (!/^postgres(ql)?:\/\//.test(url) || !URL.canParse(url))
    throw new InputError('PAWL_DATABASE_URL: expected an address such as postgres://user:password@host/pawl.');
  const { Pool, types } = loadOptionalDependency<typeof import('pg')>('pg');
  const pool = new Pool({
    connectionString: url,
    max: CONNECTIONS,
    application_name: 'pawl',
    keepAlive: true,
    allowExitOnIdle: true,
    connectionTimeoutMillis: 10_000,
    query_timeout: QUERY_TIMEOUT_MS,
    types: { getTypeParser: (id: number): unknown => (NUMBER_TYPES.includes(id) ? Number : types.getTypeParser(id)) },
  });
  // These events can be ignored, because the next query on a dead connection throws.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  const connect = async (): Promise<PostgresPoolClient> => {
    const client = await pool.connect();
    let lost: unknown;
    const query = async (text: string, values: readonly unknown[]): Promise<unknown> => {
      if (lost) throw lost;
      // PostgreSQL's text cannot hold a NUL.
      const clean = values.map((value) => (typeof value === 'string' ? value.replaceAll('\0', '\ufffd') : value));
      return client.query(text === 'begin' ? BEGIN : text, clean).catch((error) => {
        if (isOutage(error)) lost = error;
        throw error;
      });
    };
    return { query, release: (): void => client.release(lost !== undefined) } as PostgresPoolClient;
  };
  return new PostgresDialect({ pool: { connect, end: (): Promise<void> => pool.end() } });
}
