// The outbox of notices. A notice is marked before it is sent, so that none is sent twice.
import type { Channel } from '../../core/journal/action.ts';
import type { Notice } from '../../core/loops/history/notice.ts';
import type { Db } from '../schema.ts';
import type { LoopKey } from './loop-runs.ts';

export interface OutgoingNotice {
  channel: Channel;
  notice: Notice;
}

/** A notice with the same key as an earlier one is dropped. */
export async function addNotice(db: Db, key: LoopKey, outgoing: OutgoingNotice): Promise<void> {
  await db
    .insertInto('notices')
    .values({
      ...key,
      key: outgoing.notice.key,
      letter: JSON.stringify(outgoing),
      status: 'new',
      tries: 0,
      at: Date.now(),
    })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** Marks the notices that are due as taken, and returns them, oldest first. */
export async function takeNotices(
  db: Db,
  project: string,
): Promise<(OutgoingNotice & { loop: string; tries: number })[]> {
  const rows = await db
    .updateTable('notices')
    .set((row) => ({ status: 'taken', tries: row('tries', '+', 1) }))
    .where('project', '=', project)
    .where('status', '=', 'new')
    .where('at', '<=', Date.now())
    .returning(['loop', 'letter', 'tries', 'at'])
    .execute();
  return rows.sort((a, b) => a.at - b.at).map(({ loop, tries, letter }) => ({ loop, tries, ...JSON.parse(letter) }));
}

/** With `retryAt`, the notice is sent again at that time. Otherwise it is closed, and only its key is kept. */
export async function closeNotice(db: Db, project: string, key: string, retryAt?: number): Promise<void> {
  await db
    .updateTable('notices')
    .set(retryAt === undefined ? { status: 'closed', letter: '' } : { status: 'new', at: retryAt })
    .where((where) => where.and({ project, key }))
    .execute();
}
