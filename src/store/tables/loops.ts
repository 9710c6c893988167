// What pawl keeps about each loop: its state, its memory and its notes.

import type { LoopNote } from '../../core/loops/history/status.ts';
import type { LoopState, PauseSwitch } from '../../core/loops/loop.ts';
import type { Db, Tables } from '../schema.ts';
import type { LoopKey } from './loop-runs.ts';

const NOTES_KEPT = 50;

export interface StoredLoop {
  state: LoopState;
  memory: string;
}

/** A loop that is not in the store yet gets a new, empty state. */
export async function readLoop(db: Db, { project, loop }: LoopKey): Promise<StoredLoop> {
  const row = await db
    .selectFrom('loops')
    .select(['state', 'memory'])
    .where('project', '=', project)
    .where('loop', '=', loop)
    .executeTakeFirst();
  return { state: row ? JSON.parse(row.state) : { firstSeenAt: Date.now() }, memory: row?.memory ?? '' };
}

export async function writeLoop(
  db: Db,
  key: LoopKey,
  { state, ...rest }: { state?: LoopState } & Partial<Pick<Tables['loops'], 'memory' | 'quick'>>,
): Promise<void> {
  const change = { ...rest, ...(state && { state: JSON.stringify(state) }) };
  await db
    .insertInto('loops')
    .values({ ...key, state: JSON.stringify({ firstSeenAt: Date.now() }), memory: '', quick: null, ...change })
    .onConflict((conflict) => conflict.columns(['project', 'loop']).doUpdateSet(change))
    .execute();
}

export async function changeState(db: Db, key: LoopKey, change: Partial<LoopState>): Promise<void> {
  await writeLoop(db, key, { state: { ...(await readLoop(db, key)).state, ...change } });
}

/** The definitions of the loops that have no file, by name. */
export async function quickLoops(db: Db, project: string): Promise<Map<string, string>> {
  const query = db.selectFrom('loops').select(['loop', 'quick']).where('project', '=', project);
  return new Map((await query.where('quick', 'is not', null).execute()).map(({ loop, quick }) => [loop, quick ?? '']));
}

export async function readPauseSwitch(db: Db): Promise<PauseSwitch> {
  const row = await db.selectFrom('switches').selectAll().where('name', '=', 'paused').executeTakeFirst();
  return { paused: Boolean(row?.value), at: row?.at ?? 0 };
}

export async function setPauseSwitch(db: Db, paused: boolean): Promise<void> {
  const row = { name: 'paused', value: Number(paused), at: Date.now() };
  await db
    .insertInto('switches')
    .values(row)
    .onConflict((conflict) => conflict.column('name').doUpdateSet(row))
    .execute();
}

export async function addNotes(db: Db, key: LoopKey, notes: readonly Omit<LoopNote, 'at'>[]): Promise<void> {
  if (notes.length === 0) return;
  for (const { kind, item = null, text } of notes.slice(0, NOTES_KEPT)) {
    const row = { ...key, topic: `${kind} ${item ?? text.slice(0, 300)}`, kind, item, text, at: Date.now() };
    await db
      .insertInto('loop_notes')
      .values(row)
      .onConflict((conflict) => conflict.columns(['project', 'loop', 'topic']).doUpdateSet(row))
      .execute();
  }
  const ofLoop = db.selectFrom('loop_notes').where('project', '=', key.project).where('loop', '=', key.loop);
  await db
    .deleteFrom('loop_notes')
    .where('project', '=', key.project)
    .where('loop', '=', key.loop)
    .where('topic', 'not in', ofLoop.select('topic').orderBy('at', 'desc').limit(NOTES_KEPT))
    .execute();
}

/** Newest first. */
export async function readLoopNotes(db: Db, { project, loop }: LoopKey): Promise<LoopNote[]> {
  const rows = await db
    .selectFrom('loop_notes')
    .select(['kind', 'item', 'text', 'at'])
    .where('project', '=', project)
    .where('loop', '=', loop)
    .orderBy('at', 'desc')
    .execute();
  return rows.map((row) => ({ ...row, kind: row.kind as LoopNote['kind'], item: row.item ?? undefined }));
}

export async function readLoopStates(db: Db, project: string): Promise<Map<string, LoopState>> {
  const rows = await db.selectFrom('loops').select(['loop', 'state']).where('project', '=', project).execute();
  return new Map(rows.map(({ loop, state }) => [loop, JSON.parse(state)]));
}

/** A fingerprint that changes whenever a project's loops change in a way that no run shows. */
export async function loopsFingerprint(db: Db, project: string): Promise<string> {
  const latest = (table: 'loop_notes' | 'triggers' | 'claims'): Promise<object | undefined> =>
    db
      .selectFrom(table)
      .select(({ fn }) => [fn.countAll().as('rows'), fn.max(table === 'claims' ? 'token' : 'at').as('last')])
      .where('project', '=', project)
      .$if(table === 'triggers', (query) => query.where('handled', '=', 0))
      .executeTakeFirst();
  const states = await db.selectFrom('loops').select('state').where('project', '=', project).execute();
  return JSON.stringify([
    states,
    await readPauseSwitch(db),
    await latest('loop_notes'),
    await latest('triggers'),
    await latest('claims'),
  ]);
}
