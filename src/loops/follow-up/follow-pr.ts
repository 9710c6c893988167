// Watching what becomes of the runs whose work is on GitHub: CI on their commit, and the end of their pull request.

import { eventsAfter, pullOf } from '../../core/forge/follow-pr.ts';
import type { RunState } from '../../core/journal/state.ts';
import { errorMessage, PawlError } from '../../core/shared/errors.ts';
import { lookAtPull, whyStale } from '../../forge/github/staleness.ts';
import { withOwnership } from '../../runs/driver/ownership.ts';
import { closeRun } from '../../runs/lifecycle/control.ts';
import { readRun } from '../../runs/queries/runs.ts';
import { followedRuns } from '../../store/tables/loop-runs.ts';
import { githubOf, type Project } from '../project.ts';
import { tell } from './comment.ts';
import { note } from './notify.ts';

const NEWS = {
  pending: 'has checks that have yet to pass',
  green: 'is green',
  red: 'is red, and waits for a person',
  overtaken: 'has a newer commit',
};

export async function follow(project: Project, only?: string): Promise<void> {
  for (const { run, loop } of await project.store.withRetry((db) => followedRuns(db, project.id))) {
    if ((only !== undefined && loop !== only) || project.observer.signal?.aborted) continue;
    await tried(project, loop, async () => tell(project, loop, await lookAfter(project, loop, run)));
  }
}

/** For a run that has just ended, so that its word does not wait for the next look. */
export function tellAtOnce(project: Project, loop: string, run: RunState): Promise<void> {
  return tried(project, loop, () => tell(project, loop, run));
}

/** A failed call changes nothing, and is made again at the next look. */
async function tried(project: Project, loop: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    await note(project, loop, [{ kind: 'failed', text: `Could not follow a run on GitHub. ${errorMessage(error)}` }]);
  }
}

async function lookAfter(project: Project, loop: string, id: string): Promise<RunState> {
  const { state } = await readRun(project, id);
  const github = await githubOf(project);
  const pull = pullOf(state);
  const subject = state.spec.assignment?.items[0]?.subject;
  if (!pull) {
    const why = subject && (await whyStale(github, subject));
    if (!why) return state;
    return closeRun(project, id, { outcome: 'stopped', cause: 'stale', reason: `${why} The work is dropped.` });
  }
  const seen = await lookAtPull(github, pull.number, state.delivery.ci === 'red' ? undefined : pull.commit);
  if (eventsAfter(state, pull, seen, Date.now()).length === 0) return state;
  return withOwnership(project, id, async (journal) => {
    // Another process may have seen the same a moment ago.
    for (const event of journal.state.delivery.pull ? [] : eventsAfter(journal.state, pull, seen, Date.now()))
      journal.emit(event);
    await journal.flush();
    const { pull: ended, ci = 'pending' } = journal.state.delivery;
    const news = ended ? `was ${ended}` : NEWS[ci];
    await note(project, loop, [{ kind: 'followed', item: id, text: `Pull request #${pull.number} ${news}.` }]);
    return journal.state;
  });
}
