// Following a repository that the user has moved or renamed since a run began.

import fs from 'node:fs';
import { firstRunOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { OutsideError } from '../../core/shared/errors.ts';
import type { Env } from '../../process/which.ts';
import { type CheckoutLocation, findCheckout } from '../../workspace/git/checkout.ts';
import { gitIn } from '../../workspace/git/git.ts';
import { type Repository, requireRepositoryExists } from '../../workspace/git/repository.ts';
import type { Journal } from '../journal.ts';

function hasMoved(state: RunState): boolean {
  const { origin } = state.spec;
  return !state.spec.fleet && !(fs.existsSync(origin.gitDir) && fs.existsSync(origin.checkout));
}

/** The current checkout, if the run's own checkout is gone and the current one has the run's refs. */
export async function newPlaceOf(
  state: RunState,
  env: Env,
): Promise<Pick<CheckoutLocation, 'checkout' | 'gitDir'> | undefined> {
  if (!hasMoved(state)) return undefined;
  const { id } = state;
  const { origin } = state.spec;
  // Node remembers `process.cwd()`, which is the old place for a process that was there during the move.
  const place = await fs.promises
    .realpath('.')
    .then((cwd) => findCheckout(cwd, env))
    .catch(() => undefined);
  if (!place) return undefined;
  const refs = [id, firstRunOf(state)].map((run) => `refs/pawl/${run}`);
  const git = gitIn(place.checkout, env);
  const own = await git.text(['for-each-ref', '--count=1', ...refs]);
  // Runs from before pawl recorded `isolation` have no ref until their first checkpoint.
  const hasBase = async (): Promise<boolean> =>
    !state.spec.isolation && (await git.run(['cat-file', '-e', origin.base], { allow: [1, 128] })).code === 0;
  return own || (await hasBase()) ? { checkout: place.checkout, gitDir: place.gitDir } : undefined;
}

/** Records the new place, and says whether there was one. */
export async function followMove(journal: Journal, env: Env): Promise<boolean> {
  const place = await newPlaceOf(journal.state, env);
  if (place) journal.emit({ type: 'moved', ...place });
  return place !== undefined;
}

/** Throws if the repository is gone, or the checkout has moved. A deleted checkout alone does not stop a run. */
export async function requireUnmoved(state: RunState, repository: Repository, env: Env): Promise<void> {
  requireRepositoryExists(repository);
  if (await newPlaceOf(state, env)) throw new OutsideError(`The checkout ${state.spec.origin.checkout} has moved.`);
}
