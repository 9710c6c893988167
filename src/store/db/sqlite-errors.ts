// Classifies the errors of both SQLite drivers.

import { errorCode, errorMessage } from '../../core/shared/errors.ts';

export type SqliteErrorKind = 'busy' | 'read-only' | 'io' | 'damaged' | 'full' | 'cannot-open';

/** SQLite's primary result codes, each with the message that SQLite gives for it. */
const RESULT_CODES: readonly { code: number; message: RegExp; kind: SqliteErrorKind }[] = [
  { code: 5, message: /^database is locked/, kind: 'busy' },
  { code: 8, message: /^attempt to write a readonly database/, kind: 'read-only' },
  { code: 10, message: /^disk I\/O error/, kind: 'io' },
  { code: 11, message: /^(database disk image is malformed|malformed database schema)/, kind: 'damaged' },
  { code: 13, message: /^database or disk is full/, kind: 'full' },
  { code: 14, message: /^unable to open database file/, kind: 'cannot-open' },
  { code: 26, message: /^file is not a database/, kind: 'damaged' },
];

/** An extended result code has the primary code in its lowest byte. */
const PRIMARY_CODE_MASK = 0xff;

/** Undefined for an error that is not from SQLite, and for one that a user cannot fix, such as a broken constraint. */
export function classifySqliteError(error: unknown): SqliteErrorKind | undefined {
  if (errorCode(error) !== 'ERR_SQLITE_ERROR') return undefined;
  const message = errorMessage(error);
  // SQLite has no result code for a missing table or column, only the general SQLITE_ERROR.
  if (/^no such (table|column)/.test(message)) return 'damaged';
  const { errcode } = error as { errcode?: number };
  // @photostructure/sqlite gives no result code for an error in `all()`, so only the message is left.
  if (errcode === undefined) return RESULT_CODES.find((known) => known.message.test(message))?.kind;
  return RESULT_CODES.find((known) => known.code === (errcode & PRIMARY_CODE_MASK))?.kind;
}
