// Saying on GitHub that a run has left its item to a person.
import { pullOf } from '../../core/forge/follow-pr.ts';
import { pendingComment } from '../../core/forge/handoff-comment.ts';
import type { RunState } from '../../core/journal/state.ts';
import { haltOf } from '../../core/loops/loop.ts';
import { withdrawalOf } from '../../core/loops/safeguards.ts';
import { ForgeError } from '../../forge/errors.ts';
import { keepComment } from '../../forge/github/comments.ts';
import { whyStale } from '../../forge/github/staleness.ts';
import { withOwnership } from '../../runs/driver/ownership.ts';
import { readLoop, readSwitch } from '../../store/tables/loops.ts';
import { githubOf, keyOf, type Project } from '../project.ts';
import { note } from './notify.ts';

/** The word stays owed while the loop is paused or GitHub cannot be reached. */
export async function tell(project: Project, name: string, run: RunState): Promise<void> {
  if (!pendingComment(run)) return;
  const loop = (await project.catalog.latest(name))?.loop;
  const [{ state }, all] = await project.store.withRetry(
    async (db) => [await readLoop(db, keyOf(project, name)), await readSwitch(db)] as const,
  );
  if (loop && haltOf(loop, state, all, Date.now())) return;
  await withOwnership(project, run.id, async (journal) => {
    const text = pendingComment(journal.state);
    const { endedAt = 0 } = journal.state.time;
    const { assignment } = journal.state.spec;
    const subject = assignment?.items[0]?.subject;
    if (!text || !subject) return;
    const github = await githubOf(project);
    const key = `pawl-${run.id}-told-${endedAt.toString(36)}`;
    try {
      const moot =
        withdrawalOf(loop, state, { kind: 'comment', key, status: 'pending' }) ??
        (await whyStale(github, subject, pullOf(journal.state)?.commit));
      if (!moot) await keepComment(github, subject.number, { loop: name, topic: 'comment', key }, text);
    } catch (error) {
      if (!(error instanceof ForgeError) || ![403, 404, 410, 422].includes(error.status ?? 0)) throw error;
      await note(project, name, [{ kind: 'failed', item: run.id, text: `Could not comment. ${error.message}` }]);
    }
    journal.emit({ type: 'told', endedAt });
    await journal.flush();
  });
}
