import { firstRunOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { objectsFolder } from '../../store/home.ts';
import { hasHeldCommits } from '../../workspace/git/held-commits.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import { withObjectFolder } from '../../workspace/git/repository.ts';
import type { Host } from '../host.ts';

/** Adds the run's own folder of objects to a repository, if commits are held back there. */
export function withHeldCommits(repository: Repository, { store }: Host, state: RunState): Repository {
  const folder = objectsFolder(store.home, firstRunOf(state));
  return hasHeldCommits(folder) ? withObjectFolder(repository, folder) : repository;
}
