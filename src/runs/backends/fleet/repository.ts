// Finding a run's repository on this machine. A run of the fleet began in a checkout that may be on another.

import fs from 'node:fs';
import { projectOf } from '../../../core/git/repository-id.ts';
import { firstRunOf, type RunState } from '../../../core/journal/state.ts';
import { commitsOf, keptAfter } from '../../../core/run/failover.ts';
import { OutsideError } from '../../../core/shared/errors.ts';
import type { Env } from '../../../process/which.ts';
import { objectsFolder } from '../../../store/home.ts';
import { findCheckout, type Place } from '../../../workspace/git/checkout.ts';
import { holdsCommits } from '../../../workspace/git/held-commits.ts';
import { checkpointRef } from '../../../workspace/git/refs.ts';
import { openRepository, type Repository, withObjectFolder } from '../../../workspace/git/repository.ts';
import {
  dropRefs,
  hasWhole,
  isMirror,
  openMirror,
  receiveCommits,
  sharedRefs,
} from '../../../workspace/mirrors/mirror.ts';
import { blankRepository } from '../../../workspace/worktrees/isolated.ts';
import { type Host, withOrigin } from '../../host.ts';
import { newPlaceOf } from '../../lifecycle/moved-repository.ts';
import { receiveHeld } from './held-commits.ts';

/** A checkout of the run's repository that is the user's: the one that pawl was started in, or the one that the run was. */
export async function usersCheckout({ env, store }: Host, { origin }: RunState): Promise<Place | undefined> {
  for (const folder of [process.cwd(), origin.checkout].filter((each) => fs.existsSync(each))) {
    const place = await findCheckout(folder, env).catch(() => undefined);
    if (place && !isMirror(place) && store.shared && projectOf(place) === projectOf(origin)) return place;
  }
  return undefined;
}

/** It has `commits` by the time that it is returned, also those that are held back. */
export async function repositoryOf(
  host: Host,
  state: RunState,
  commits: readonly string[],
  env: Env = host.env,
): Promise<Repository> {
  const { id, fleet, parent, children, order } = state;
  const users = await usersRepository(host, state, env);
  const folder = objectsFolder(host.store.home, firstRunOf(state));
  if (fleet && !order?.experiment && !(await hasWhole(users, commits))) {
    const repository = withObjectFolder(users, folder);
    await receiveHeld(host.store, repository, await familyOf(host, firstRunOf(state)));
    const runs = [id, ...(parent ? [parent.run] : []), ...children.map((child) => child.id)];
    await withOrigin(host, 'fetch', () => receiveCommits(repository, runs, commits));
  }
  return holdsCommits(folder) ? withObjectFolder(users, folder) : users;
}

/** A worker always uses its mirror. */
async function usersRepository(host: Host, state: RunState, env: Env): Promise<Repository> {
  const { id, fleet, order } = state;
  const origin = { ...state.origin, ...(await newPlaceOf(state, env)) };
  if (!fleet && origin.remote && !fs.existsSync(origin.gitDir))
    throw new OutsideError(
      `Run ${id} was made without the fleet, so its work is only on the machine that has ${origin.checkout}.`,
    );
  if (!fleet || !origin.remote) return openRepository(origin, env);
  const own = host.worker ? undefined : await usersCheckout(host, state);
  const { remote } = origin;
  const place =
    own ??
    (await withOrigin(host, 'fetch', () => openMirror(host.store.home, remote, host.env, order?.loop !== undefined)));
  if (order?.experiment) return (await blankRepository(host.store.home, place.checkout, env)).repository;
  return openRepository(place, env);
}

/** With all that the run needs to go on, and with new objects going to the run's own folder. */
export async function repositoryToDrive(host: Host, state: RunState, env: Env): Promise<Repository> {
  const repository = await repositoryOf(host, state, commitsOf(state), env);
  const locked = Boolean(state.order?.foreign) && repository.cryptFilters.length > 0;
  return withObjectFolder({ ...repository, locked }, objectsFolder(host.store.home, firstRunOf(state)));
}

export async function familyOf(host: Host, id: string): Promise<string[]> {
  const children = await host.store.list({ parent: id });
  return [id, ...(await Promise.all(children.map(({ result }) => familyOf(host, result.id)))).flat()];
}

/** For a run that can go no further. */
export async function clearOrigin(host: Host, repository: Repository, state: RunState): Promise<void> {
  const kept = keptAfter(state).map((commit) => checkpointRef(state.id, commit));
  const refs = await sharedRefs(repository, state.children.length > 0 ? await familyOf(host, state.id) : [state.id]);
  await dropRefs(
    repository,
    refs.map(({ ref }) => ref).filter((ref) => !kept.includes(ref)),
  );
}
