// A lock that the processes of one machine share. It is SQLite's lock on an empty database, which the system lifts when
// its holder dies.

import fs from 'node:fs';
import path from 'node:path';
import { loadSqlite } from './db/sqlite.ts';
import { classifySqliteError } from './db/sqlite-errors.ts';

/** Returns the function that releases the lock, or undefined if another holder has it. */
export function tryMachineLock(file: string): (() => void) | undefined {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const database = new (loadSqlite())(file);
  try {
    database.exec('PRAGMA busy_timeout = 0; BEGIN IMMEDIATE');
    return () => database.close();
  } catch (error) {
    database.close();
    if (classifySqliteError(error) === 'busy') return undefined;
    throw error;
  }
}
