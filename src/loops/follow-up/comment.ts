// Posts the comment which says that a run has left its item to a person.

import { findFollowedPull } from '../../core/forge/follow-pr.ts';
import { pendingComment } from '../../core/forge/handoff-comment.ts';
import type { Target } from '../../core/forge/subject.ts';
import { targetOf } from '../../core/forge/subject.ts';
import type { RunState } from '../../core/journal/state.ts';
import { whyHalted } from '../../core/loops/loop.ts';
import { whyActionWithdrawn } from '../../core/loops/safeguards.ts';
import { ensureComment } from '../../forge/comments.ts';
import { isRefusal } from '../../forge/errors.ts';
import { whyStale } from '../../forge/staleness.ts';
import { withOwnership } from '../../runs/driver/ownership.ts';
import { readLoop, readPauseSwitch } from '../../store/tables/loops.ts';
import { openProjectForge, type Project, toLoopKey } from '../project.ts';
import { recordNotes } from './notify.ts';

/** The comment stays pending while the loop is paused or the forge cannot be reached. */
export async function postPendingComment(project: Project, name: string, run: RunState): Promise<void> {
  if (!pendingComment(run)) return;
  const loop = (await project.catalog.latest(name))?.loop;
  const [{ state }, all] = await project.store.withRetry(
    async (db) => [await readLoop(db, toLoopKey(project, name)), await readPauseSwitch(db)] as const,
  );
  if (loop && whyHalted(loop, state, all, Date.now())) return;
  await withOwnership(project, run.id, async (journal) => {
    const text = pendingComment(journal.state);
    const { endedAt = 0 } = journal.state.time;
    const { assignment } = journal.state.spec;
    const subject = assignment?.items[0]?.subject;
    if (!text || !subject?.number) return;
    const forge = await openProjectForge(project);
    const key = `pawl-${run.id}-told-${endedAt.toString(36)}`;
    try {
      const whyNotWanted =
        whyActionWithdrawn(loop, state, { kind: 'comment', key, status: 'pending' }) ??
        (await whyStale(forge, subject, findFollowedPull(journal.state)?.commit));
      if (!whyNotWanted)
        await ensureComment(forge, targetOf(subject) as Target, { loop: name, topic: 'comment', key }, text);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      await recordNotes(project, name, [{ kind: 'failed', item: run.id, text: `Could not comment. ${error.message}` }]);
    }
    journal.emit({ type: 'told', endedAt });
    await journal.flush();
  });
}
