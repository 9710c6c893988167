// The store of a throwaway project, whichever kind it is.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { inject } from 'vitest';

export const ON_POSTGRES = inject('postgres') !== undefined;

const psql = (url, input) => execFileSync('psql', ['-qX', '-v', 'ON_ERROR_STOP=1', url], { input });

export function ownDatabase() {
  if (!ON_POSTGRES) return {};
  const name = `test_${randomBytes(6).toString('hex')}`;
  psql(inject('postgres'), `create database ${name}`);
  return { PAWL_DATABASE_URL: new URL(name, inject('postgres')).href };
}

export function execute({ env }, sql) {
  if (ON_POSTGRES) return void psql(env.PAWL_DATABASE_URL, sql);
  fs.mkdirSync(env.PAWL_HOME, { recursive: true });
  const database = new DatabaseSync(path.join(env.PAWL_HOME, 'pawl.db'));
  database.exec(`pragma busy_timeout = 10000; ${sql}`);
  database.close();
}

/** Stops `child`, never in the middle of a write, and then runs `sql`. PostgreSQL ends a frozen transaction by itself. */
export function freeze(p, child, sql) {
  const database = ON_POSTGRES ? undefined : new DatabaseSync(path.join(p.env.PAWL_HOME, 'pawl.db'));
  database?.exec('pragma busy_timeout = 30000; begin immediate');
  child.kill('SIGSTOP');
  database?.exec('commit');
  database?.close();
  execute(p, sql);
}
