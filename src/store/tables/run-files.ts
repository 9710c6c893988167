// The files of runs in a shared store. A file is stored as chunks, which are only ever appended.

import type { Db } from '../schema.ts';
import { Fenced } from './leases.ts';

export interface StoredChunk {
  name: string;
  from: number;
  bytes: Buffer;
}

/** Call this in a transaction. Throws if `owner` no longer has the run. */
export async function addChunks(db: Db, run: string, owner: string, chunks: readonly StoredChunk[]): Promise<void> {
  const held = db.selectFrom('runs').select('id').where('id', '=', run).where('owner', '=', owner);
  if (!(await held.forShare().executeTakeFirst())) throw new Fenced(run);
  const rows = chunks.map(({ name, from, bytes }) => ({
    run,
    name,
    start: from,
    stop: from + bytes.length,
    at: Date.now(),
    bytes: bytes.toString('base64'),
  }));
  await db
    .insertInto('pieces')
    .values(rows)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** Each file's size, and when it was last added to. */
export function sharedFiles(db: Db, run: string): Promise<{ name: string; size: number; at: number }[]> {
  const query = db.selectFrom('pieces').select(({ fn }) => ['name', fn.max('stop').as('size'), fn.max('at').as('at')]);
  return query.where('run', '=', run).groupBy('name').execute();
}

/** The chunks of a file that end after the offset `from`, in order. */
export async function readStoredChunks(db: Db, run: string, name: string, from: number): Promise<StoredChunk[]> {
  const query = db.selectFrom('pieces').select(['start', 'bytes']).where('run', '=', run).where('name', '=', name);
  const rows = await query.where('stop', '>', from).orderBy('start').execute();
  return rows.map(({ start, bytes }) => ({ name, from: start, bytes: Buffer.from(bytes, 'base64') }));
}

/** The runs that have files, and last changed at or before the time `before`. */
export function runsWithFiles(db: Db, before: number): Promise<{ run: string }[]> {
  const old = db.selectFrom('runs').select('id').where('changed_at', '<=', before);
  return db.selectFrom('pieces').select('run').distinct().where('run', 'in', old).execute();
}

export async function deleteRunFiles(db: Db, run: string): Promise<void> {
  await db.deleteFrom('pieces').where('run', '=', run).execute();
}
