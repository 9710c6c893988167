// Finds the repository of a fleet's run on this machine. The run may have begun in a checkout on another machine.

import fs from 'node:fs';
import { projectKey } from '../../../core/git/repository-id.ts';
import { kindOf } from '../../../core/journal/run-kind.ts';
import { firstRunOf } from '../../../core/journal/selectors.ts';
import type { RunState } from '../../../core/journal/state.ts';
import { keptAfter } from '../../../core/run/failover.ts';
import type { Env } from '../../../process/which.ts';
import { objectsFolder } from '../../../store/home.ts';
import { type CheckoutLocation, findCheckout } from '../../../workspace/git/checkout.ts';
import { checkpointRef } from '../../../workspace/git/refs.ts';
import { openRepository, type Repository, withObjectFolder } from '../../../workspace/git/repository.ts';
import {
  dropRefs,
  hasCompleteCommits,
  isMirror,
  openMirror,
  receiveCommits,
  sharedRefs,
} from '../../../workspace/mirrors/mirror.ts';
import { blankRepository } from '../../../workspace/worktrees/isolated.ts';
import { type Host, withOrigin } from '../../host.ts';
import { receiveHeld } from './held-commits.ts';

/** The user's own checkout of the run's repository: the current folder, or the one in which the run was started. */
export async function usersCheckout({ env, store }: Host, state: RunState): Promise<CheckoutLocation | undefined> {
  const { origin } = state.spec;
  for (const folder of [process.cwd(), origin.checkout].filter((each) => fs.existsSync(each))) {
    const place = await findCheckout(folder, env).catch(() => undefined);
    if (place && !isMirror(place) && store.shared && projectKey(place) === projectKey(origin)) return place;
  }
  return undefined;
}

/** Fetches the commits that this machine lacks, also those that are held back. */
export async function openFleetRepository(
  host: Host,
  state: RunState,
  commits: readonly string[],
  env: Env,
): Promise<Repository> {
  const found = await checkoutOrMirror(host, state, env);
  if (!kindOf(state.spec).usesRepository || (await hasCompleteCommits(found, commits))) return found;
  const { parent } = state.spec;
  const repository = withObjectFolder(found, objectsFolder(host.store.home, firstRunOf(state)));
  await receiveHeld(host.store, repository, await familyOf(host, firstRunOf(state)));
  const runs = [state.id, ...(parent ? [parent.run] : []), ...state.subruns.children.map((child) => child.id)];
  await withOrigin(host, 'fetch', () => receiveCommits(repository, runs, commits));
  return found;
}

/** A worker always uses its mirror. */
async function checkoutOrMirror(host: Host, state: RunState, env: Env): Promise<Repository> {
  const { origin, assignment } = state.spec;
  const { remote } = origin;
  if (!remote) return openRepository(origin, env);
  const own = host.worker ? undefined : await usersCheckout(host, state);
  const place =
    own ??
    (await withOrigin(host, 'fetch', () =>
      openMirror(host.store.home, remote, host.env, assignment?.loop !== undefined),
    ));
  if (kindOf(state.spec).usesRepository) return openRepository(place, env);
  return (await blankRepository(host.store.home, place.checkout, env)).repository;
}

export async function familyOf(host: Host, id: string): Promise<string[]> {
  const children = await host.store.list({ parent: id });
  return [id, ...(await Promise.all(children.map(({ result }) => familyOf(host, result.id)))).flat()];
}

/** Removes a finished run's refs from origin, except for its result. */
export async function clearOrigin(host: Host, repository: Repository, state: RunState): Promise<void> {
  const kept = keptAfter(state).map((commit) => checkpointRef(state.id, commit));
  const refs = await sharedRefs(
    repository,
    state.subruns.children.length > 0 ? await familyOf(host, state.id) : [state.id],
  );
  await dropRefs(
    repository,
    refs.map(({ ref }) => ref).filter((ref) => !kept.includes(ref)),
  );
}
