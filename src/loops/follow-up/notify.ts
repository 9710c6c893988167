// Tells people what a loop did and did not do: in the loop's stored notes, through the observer, and by notices.

import type { Channel } from '../../core/journal/action.ts';
import type { LoopNote } from '../../core/loops/history/status.ts';
import { sendNotice } from '../../runs/actions/notify.ts';
import type { Host } from '../../runs/host.ts';
import type { Db } from '../../store/schema.ts';
import type { LoopKey } from '../../store/tables/loop-runs.ts';
import { addNotes } from '../../store/tables/loops.ts';
import { addNotice, closeNotice, takeNotices } from '../../store/tables/notices.ts';
import { type Observer, type Project, toLoopKey } from '../project.ts';

const TRIES = 5;
const RETRY_MS = 60_000;

export async function recordNotes(
  project: Project,
  loop: string,
  notes: readonly Omit<LoopNote, 'at'>[],
): Promise<void> {
  if (notes.length === 0) return;
  await project.store.lockedTransaction((db) => addNotes(db, toLoopKey(project, loop), notes));
  for (const each of notes) project.observer.onNote?.(loop, each);
}

/** Queues a notice about the loop itself. Only one notice is sent for each `topic`. */
export async function queueLoopNotice(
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

/** A notice that may have arrived is never sent again. A notice that was rejected is tried a few times. */
export async function sendNotices({ store, env }: Host, project: string, observer: Observer): Promise<void> {
  for (const { loop, channel, notice, tries } of await store.withRetry((db) => takeNotices(db, project))) {
    const { status, note: why } = await sendNotice(channel, notice, env);
    const again = status === 'failed' && tries < TRIES;
    const failure = {
      kind: 'notice',
      text: `A notice was not delivered. ${why}${again ? ' It will be tried again.' : ''}`,
    } as const;
    await store.lockedTransaction(async (db) => {
      await closeNotice(db, project, notice.key, again ? Date.now() + tries * RETRY_MS : undefined);
      if (status !== 'done') await addNotes(db, { project, loop }, [failure]);
    });
    if (status !== 'done') observer.onNote?.(loop, failure);
  }
}
