// Follows the runs whose work is on the forge: CI on their commit, and whether their pull request is merged or closed.

import { eventsForPullStatus, findFollowedPull } from '../../core/forge/follow-pr.ts';
import type { RunState } from '../../core/journal/state.ts';
import { errorMessage, PawlError } from '../../core/shared/errors.ts';
import { readPullStatus, whyStale } from '../../forge/staleness.ts';
import { withOwnership } from '../../runs/driver/ownership.ts';
import { closeRun } from '../../runs/lifecycle/stop.ts';
import { readRun } from '../../runs/queries/runs.ts';
import { followedRuns } from '../../store/tables/loop-runs.ts';
import { openProjectForge, type Project } from '../project.ts';
import { postPendingComment } from './comment.ts';
import { recordNotes } from './notify.ts';

const CI_TEXTS = {
  pending: 'has checks that have yet to pass',
  green: 'is green',
  red: 'is red, and waits for a person',
  overtaken: 'has a newer commit',
};

export async function followRuns(project: Project, only?: string): Promise<void> {
  for (const { run, loop } of await project.store.withRetry((db) => followedRuns(db, project.id))) {
    if ((only !== undefined && loop !== only) || project.observer.signal?.aborted) continue;
    await recordIfFails(project, loop, async () =>
      postPendingComment(project, loop, await followRun(project, loop, run)),
    );
  }
}

/** For a run that has just ended, so that its comment does not wait for the next call of `followRuns`. */
export function commentOnEnding(project: Project, loop: string, run: RunState): Promise<void> {
  return recordIfFails(project, loop, () => postPendingComment(project, loop, run));
}

/** A failed request changes nothing, and is made again the next time that runs are followed. */
async function recordIfFails(project: Project, loop: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    const text = `Could not follow a run on ${project.forgeProvider.name}. ${errorMessage(error)}`;
    await recordNotes(project, loop, [{ kind: 'failed', text }]);
  }
}

async function followRun(project: Project, loop: string, id: string): Promise<RunState> {
  const { state } = await readRun(project, id);
  const forge = await openProjectForge(project);
  const pull = findFollowedPull(state);
  const subject = state.spec.assignment?.items[0]?.subject;
  if (!pull) {
    const why = subject && (await whyStale(forge, subject));
    if (!why) return state;
    return closeRun(project, id, { outcome: 'stopped', cause: 'stale', reason: `${why} The work is dropped.` });
  }
  const seen = await readPullStatus(forge, pull.number, state.delivery.ci === 'red' ? undefined : pull.commit);
  if (eventsForPullStatus(state, pull, seen, Date.now()).length === 0) return state;
  return withOwnership(project, id, async (journal) => {
    // Another process may have recorded the same status a moment ago.
    const events = journal.state.delivery.pull ? [] : eventsForPullStatus(journal.state, pull, seen, Date.now());
    if (events.length === 0) return journal.state;
    for (const event of events) journal.emit(event);
    await journal.flush();
    const { pull: ended, ci = 'pending' } = journal.state.delivery;
    const news = ended ? `was ${ended}` : CI_TEXTS[ci];
    await recordNotes(project, loop, [{ kind: 'followed', item: id, text: `Pull request #${pull.number} ${news}.` }]);
    return journal.state;
  });
}
