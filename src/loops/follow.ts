// Watching what becomes of the runs whose work is on GitHub: CI on their commit, and the end of their pull request.
import { errorMessage, InputError, OutsideError } from '../core/errors.ts';
import { eventsAfter, pullOf } from '../core/forge/follow.ts';
import { lookAtPull, whyStale } from '../forge/live.ts';
import { closeRun } from '../runs/control.ts';
import { takeOver } from '../runs/ownership.ts';
import { readRun } from '../runs/read.ts';
import { followedRuns } from '../store/books.ts';
import { note } from './notes.ts';
import { githubOf, type Project } from './project.ts';

/** A failed read changes nothing, and is tried again at the next look. */
export async function follow(project: Project, only?: string): Promise<void> {
  for (const { run, loop } of await project.store.read((db) => followedRuns(db, project.id))) {
    if ((only !== undefined && loop !== only) || project.observer.signal?.aborted) continue;
    try {
      await lookAfter(project, loop, run);
    } catch (error) {
      if (!(error instanceof OutsideError || error instanceof InputError)) throw error;
      await note(project, loop, [{ kind: 'failed', text: `Could not follow a run on GitHub. ${errorMessage(error)}` }]);
    }
  }
}

async function lookAfter(project: Project, loop: string, id: string): Promise<void> {
  const { state } = await readRun(project, id);
  const [github, pull, subject] = [await githubOf(project), pullOf(state), state.order?.items[0]?.subject];
  if (!pull) {
    const why = subject && (await whyStale(github, subject));
    if (why) await closeRun(project, id, { outcome: 'stopped', cause: 'stale', reason: `${why} The work is dropped.` });
    return;
  }
  const seen = await lookAtPull(github, pull.number, state.ci ? undefined : pull.commit);
  if (eventsAfter(state, pull, seen, Date.now()).length === 0) return;
  await takeOver(project, id, async (journal) => {
    // Another process may have seen the same a moment ago.
    for (const event of journal.state.pull ? [] : eventsAfter(journal.state, pull, seen, Date.now()))
      journal.emit(event);
    await journal.flush();
    const { pull: ended, ci } = journal.state;
    const news = ended
      ? `was ${ended}`
      : { green: 'is green', red: 'is red, and waits for a person', overtaken: 'has a newer commit' }[
          ci ?? 'overtaken'
        ];
    await note(project, loop, [{ kind: 'followed', item: id, text: `Pull request #${pull.number} ${news}.` }]);
  });
}
