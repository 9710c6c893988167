// Opening a run's repository on this machine.

import { firstRunOf } from '../core/journal/selectors.ts';
import type { RunState } from '../core/journal/state.ts';
import { commitsOf } from '../core/run/failover.ts';
import type { Env } from '../process/which.ts';
import { objectsFolder } from '../store/home.ts';
import type { Repository } from '../workspace/git/repository.ts';
import { withObjectFolder } from '../workspace/git/repository.ts';
import { backendOf } from './backends/index.ts';
import { withHeldCommits } from './backends/object-folder.ts';
import type { Host } from './host.ts';

/** The returned repository has `commits`, including those that are held back. */
export async function repositoryOf(
  host: Host,
  state: RunState,
  commits: readonly string[],
  env: Env = host.env,
): Promise<Repository> {
  const backend = await backendOf(state.spec);
  return withHeldCommits(await backend.openRepository(host, state, commits, env), host, state);
}

/** With all that the run needs to continue, and with new objects going to the run's own folder. */
export async function repositoryToDrive(host: Host, state: RunState, env: Env): Promise<Repository> {
  const repository = await repositoryOf(host, state, commitsOf(state), env);
  const locked = Boolean(state.spec.assignment?.foreign) && repository.cryptFilters.length > 0;
  return withObjectFolder({ ...repository, locked }, objectsFolder(host.store.home, firstRunOf(state)));
}
