// Turns the errors of the database drivers into messages that say what to do.

import { errorCode, errorMessage, OutsideError, PawlError } from '../../core/shared/errors.ts';
import { isServerError } from './postgres.ts';
import { classifySqliteError } from './sqlite-errors.ts';

const DISK_FULL_CODES = ['disk-full', 'ENOSPC', 'EDQUOT', 'EFBIG'];
const CANNOT_OPEN_CODES = ['EACCES', 'EPERM', 'EROFS', 'ENOTDIR', 'EEXIST', 'ENOENT'];

export function isDiskFull(error: unknown): boolean {
  if (DISK_FULL_CODES.includes(errorCode(error) ?? '')) return true;
  // git and other programs give no code for a full disk. pawl's errors quote what they printed.
  return /disk is full|No space left/i.test(errorMessage(error));
}

/**
 * Says what is wrong with the store in `file`, and what to do. An error that is not from the store is returned
 * unchanged.
 */
export function explainStoreError(error: unknown, file: string): unknown {
  if (error instanceof PawlError) return error;
  return file.includes('://') ? explainPostgresError(error, file) : explainSqliteError(error, file);
}

function explainPostgresError(error: unknown, address: string): unknown {
  if (!isServerError(error)) return error;
  const problem = errorMessage(error) || errorCode(error);
  return new OutsideError(
    `Could not use the database at ${address}: ${problem}. Check PAWL_DATABASE_URL and the server.`,
    { cause: error },
  );
}

function explainSqliteError(error: unknown, file: string): unknown {
  const kind = classifySqliteError(error);
  const code = errorCode(error) ?? '';
  const message = errorMessage(error);
  const explained = (text: string): OutsideError => new OutsideError(text, { cause: error });
  if (kind === 'full' || kind === 'io' || DISK_FULL_CODES.includes(code)) {
    return new OutsideError(
      `Could not write to ${file}: the disk is full or failing (${message}). Free some space; pawl gc removes what pawl no longer needs.`,
      { cause: error, code: 'disk-full' },
    );
  }
  // A SyntaxError means that a JSON column could not be parsed.
  if (kind === 'damaged' || error instanceof SyntaxError) {
    return explained(
      `The store ${file} is damaged (${message}). Restore it from a backup, or move it and its -wal and -shm files away to start a new one. ` +
        'The work of past runs is safe in their repositories, on the pawl/ branches and under refs/pawl/.',
    );
  }
  if (kind === 'cannot-open' || kind === 'read-only' || CANNOT_OPEN_CODES.includes(code)) {
    return explained(`Could not open the store ${file} (${message}). Set PAWL_HOME to a folder that you can write.`);
  }
  if (kind === 'busy') return explained(`Another process keeps the store ${file} locked. End it, and try again.`);
  return error;
}
