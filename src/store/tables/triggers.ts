// Reasons to fire a loop. Each is stored before anything is done about it, so a crash loses none.
import type { Trigger } from '../../core/loops/jobs.ts';
import type { Db } from '../schema.ts';
import type { LoopKey } from './loop-runs.ts';

/** False if there has been one with this id. */
export async function addTrigger(db: Db, key: LoopKey, { kind, item }: Trigger): Promise<boolean> {
  const { numInsertedOrUpdatedRows } = await db
    .insertInto('triggers')
    .values({ ...key, id: item.id, kind, item: JSON.stringify(item), at: Date.now(), retry_at: 0, handled: 0 })
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirst();
  return Boolean(numInsertedOrUpdatedRows);
}

export async function hasTrigger(db: Db, { project, loop }: LoopKey, id: string): Promise<boolean> {
  const query = db.selectFrom('triggers').select('id').where('project', '=', project).where('loop', '=', loop);
  return (await query.where('id', '=', id).executeTakeFirst()) !== undefined;
}

/** The names of the loops that have a trigger to act on by then. */
export async function triggeredLoops(db: Db, project: string, by: number = Date.now()): Promise<string[]> {
  const query = db.selectFrom('triggers').select('loop').distinct().where('project', '=', project);
  return (await query.where('handled', '=', 0).where('retry_at', '<=', by).execute()).map(({ loop }) => loop);
}

/** Oldest first, whether or not it is time to try them again. */
export async function pendingTriggers(
  db: Db,
  { project, loop }: LoopKey,
  limit: number,
  kind?: Trigger['kind'],
): Promise<Trigger[]> {
  const rows = await db
    .selectFrom('triggers')
    .select(['kind', 'item'])
    .where('project', '=', project)
    .where('handled', '=', 0)
    .where('loop', '=', loop)
    .$if(kind !== undefined, (query) => query.where('kind', '=', kind ?? ''))
    .orderBy('at')
    .limit(limit)
    .execute();
  return rows.map(({ kind, item }) => ({ kind: kind as Trigger['kind'], item: JSON.parse(item ?? '') }));
}

export async function countPending(db: Db, { project, loop }: LoopKey): Promise<number> {
  const { pending } = await db
    .selectFrom('triggers')
    .select(({ fn }) => fn.countAll().as('pending'))
    .where('project', '=', project)
    .where('handled', '=', 0)
    .where('loop', '=', loop)
    .executeTakeFirstOrThrow();
  return Number(pending);
}

export async function finishTrigger(db: Db, { project, loop }: LoopKey, { kind, item }: Trigger): Promise<void> {
  const row = { project, loop, id: item.id };
  if (kind !== 'delivery')
    await db
      .deleteFrom('triggers')
      .where((where) => where.and(row))
      .execute();
  else
    await db
      .updateTable('triggers')
      .set({ item: null, handled: 1 })
      .where((where) => where.and(row))
      .execute();
}

/** Slots that came just before a pause. Without `key`, those of every loop. */
export async function dropSlots(db: Db, key?: LoopKey): Promise<void> {
  await db
    .deleteFrom('triggers')
    .where((where) => where.and({ ...key, kind: 'slot' }))
    .execute();
}

/** Forgets old deliveries and notices. A delivery that had a run is still known by that run. */
export async function forgetHandled(db: Db, before: number): Promise<void> {
  await db.deleteFrom('triggers').where('handled', '=', 1).where('at', '<', before).execute();
  await db.deleteFrom('notices').where('status', '!=', 'new').where('at', '<', before).execute();
}

/** Puts off those of a loop's triggers that had come by `cameBy` and are still to be handled. */
export async function putOffTriggers(db: Db, { project, loop }: LoopKey, cameBy: number, until: number): Promise<void> {
  await db
    .updateTable('triggers')
    .set({ retry_at: until })
    .where((where) => where.and({ project, loop }))
    .where('handled', '=', 0)
    .where('at', '<=', cameBy)
    .execute();
}
