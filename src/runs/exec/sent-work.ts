// Finds out how much of a run's work a branch has.

import type { SentWork } from '../../core/journal/rebase.ts';
import type { RunState } from '../../core/journal/state.ts';
import { earlierWork } from '../../core/landing/entries.ts';
import { isAncestor } from '../../workspace/git/remote.ts';
import type { Repository } from '../../workspace/git/repository.ts';

/** The latest work of the run that `tip` holds. `work` is the commit that the run has now. */
export async function findSentWork(
  repository: Repository,
  run: RunState,
  work: string,
  tip: string,
): Promise<Pick<SentWork, 'work' | 'commit'> | undefined> {
  for (const sent of [{ work, commit: work }, ...earlierWork(run)])
    if (await isAncestor(repository, sent.commit, tip)) return sent;
  return undefined;
}
