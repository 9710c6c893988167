import { errorCode, errorMessage, OutsideError } from '../../core/shared/errors.ts';
import { isOutage } from './postgres.ts';

export function isDiskFull(error: unknown): boolean {
  return (
    ['disk-full', 'ENOSPC', 'EDQUOT', 'EFBIG'].includes(errorCode(error) ?? '') ||
    /disk is full|No space left/i.test(errorMessage(error))
  );
}

/**
 * Says what is wrong with the store in `file`, and what to do. An error that is not from the store is returned
 * unchanged.
 */
export function explainStoreError(error: unknown, file: string): unknown {
  if (error instanceof OutsideError) return error;
  const message = errorMessage(error);
  const explained = (text: string): OutsideError => new OutsideError(text, { cause: error });
  if (file.includes('://')) {
    const ofServer =
      isOutage(error) ||
      (error instanceof Error && ('severity' in error || 'syscall' in error)) ||
      /SSL|SASL|certificate/.test(message);
    return ofServer
      ? explained(
          `Could not use the database at ${file}: ${message || errorCode(error)}. Check PAWL_DATABASE_URL and the server.`,
        )
      : error;
  }
  if (isDiskFull(error) || /disk I\/O error/.test(message)) {
    return new OutsideError(
      `Could not write to ${file}: the disk is full or failing (${message}). Free some space; pawl gc removes what pawl no longer needs.`,
      { cause: error, code: 'disk-full' },
    );
  }
  if (error instanceof SyntaxError || /malformed|not a database|no such (table|column)|corrupt/.test(message)) {
    return explained(
      `The store ${file} is damaged (${message}). Restore it from a backup, or move it and its -wal and -shm files away to start a new one. ` +
        'The work of past runs is safe in their repositories, on the pawl/ branches and under refs/pawl/.',
    );
  }
  if (
    /unable to open|readonly/.test(message) ||
    ['EACCES', 'EPERM', 'EROFS', 'ENOTDIR', 'EEXIST', 'ENOENT'].includes(errorCode(error) ?? '')
  ) {
    return explained(`Could not open the store ${file} (${message}). Set PAWL_HOME to a folder that you can write.`);
  }
  if (/database is locked/.test(message))
    return explained(`Another process keeps the store ${file} locked. End it, and try again.`);
  return error;
}
