// Reasons to fire a loop. Each is stored before anything is done about it, so a crash loses none.
import type { Trigger } from '../../core/loops/jobs.ts';
import type { Db } from '../schema.ts';
import type { LoopKey } from './loop-runs.ts';

/** Returns false if the loop already has a trigger with this id. */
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

/** The names of the loops that have a trigger which is due by the time `by`. */
export async function triggeredLoops(db: Db, project: string, by: number = Date.now()): Promise<string[]> {
  const query = db.selectFrom('triggers').select('loop').distinct().where('project', '=', project);
  return (await query.where('handled', '=', 0).where('retry_at', '<=', by).execute()).map(({ loop }) => loop);
}

/** A loop's unhandled triggers, oldest first, including those whose time to retry has not come. */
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

/** Drops the triggers for slots that came just before a pause. Without `key`, it does so for every loop. */
export async function dropSlots(db: Db, key?: LoopKey): Promise<void> {
  await db
    .deleteFrom('triggers')
    .where((where) => where.and({ ...key, kind: 'slot' }))
    .execute();
}

/** Deletes old deliveries and notices. A repeat of a delivery that had a run is still recognised by that run. */
export async function deleteHandled(db: Db, before: number): Promise<void> {
  await db.deleteFrom('triggers').where('handled', '=', 1).where('at', '<', before).execute();
  await db.deleteFrom('notices').where('status', '!=', 'new').where('at', '<', before).execute();
}

/** Postpones a loop's unhandled triggers that had arrived by the time `cameBy`. */
export async function postponeTriggers(
  db: Db,
  { project, loop }: LoopKey,
  cameBy: number,
  until: number,
): Promise<void> {
  await db
    .updateTable('triggers')
    .set({ retry_at: until })
    .where((where) => where.and({ project, loop }))
    .where('handled', '=', 0)
    .where('at', '<=', cameBy)
    .execute();
}
