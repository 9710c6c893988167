// Telling people what a loop did and did not do: on the record, to whoever is watching, and by its notices.

import type { Channel } from '../../core/journal/action.ts';
import type { LoopNote } from '../../core/loops/history/status.ts';
import { send } from '../../runs/actions/notify.ts';
import type { Host } from '../../runs/host.ts';
import type { Db } from '../../store/schema.ts';
import type { LoopKey } from '../../store/tables/loop-runs.ts';
import { addNotes } from '../../store/tables/loops.ts';
import { addNotice, closeNotice, takeNotices } from '../../store/tables/notices.ts';
import { keyOf, type Observer, type Project } from '../project.ts';

const TRIES = 5;
const RETRY_MS = 60_000;

export async function note(project: Project, loop: string, notes: readonly Omit<LoopNote, 'at'>[]): Promise<void> {
  if (notes.length === 0) return;
  await project.store.lockedTransaction((db) => addNotes(db, keyOf(project, loop), notes));
  for (const each of notes) project.observer.onNote?.(loop, each);
}

/** Queues news about the loop itself. The same `topic` is told once. */
export async function announce(
  db: Db,
  key: LoopKey,
  channel: Channel | undefined,
  topic: string,
  text: string,
): Promise<void> {
  if (!channel) return;
  await addNotice(db, key, {
    channel,
    notice: { key: topic, event: 'loop', loop: key.loop, text: `${key.loop}: ${text}` },
  });
}

/** One that may have arrived is never sent again. One that was turned away is tried a few times. */
export async function sendNotices({ store, env }: Host, project: string, observer: Observer): Promise<void> {
  for (const { loop, channel, notice, tries } of await store.withRetry((db) => takeNotices(db, project))) {
    const { status, note: why } = await send(channel, notice, env);
    const again = status === 'failed' && tries < TRIES;
    const fault = {
      kind: 'notice',
      text: `A notice was not delivered. ${why}${again ? ' It will be tried again.' : ''}`,
    } as const;
    await store.lockedTransaction(async (db) => {
      await closeNotice(db, project, notice.key, again ? Date.now() + tries * RETRY_MS : undefined);
      if (status !== 'done') await addNotes(db, { project, loop }, [fault]);
    });
    if (status !== 'done') observer.onNote?.(loop, fault);
  }
}
