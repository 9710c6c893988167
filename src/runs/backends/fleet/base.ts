// The commit that a run of the fleet starts from, and how it gets to the workers.

import { localFileWarnings } from '../../../core/git/local-files.ts';
import type { Goal } from '../../../core/goal/goal.ts';
import { endingOf } from '../../../core/journal/selectors.ts';
import type { RunState } from '../../../core/journal/state.ts';
import { closeNow } from '../../../core/run/commands.ts';
import { baseNotPushed, commitsOf } from '../../../core/run/failover.ts';
import { InputError } from '../../../core/shared/errors.ts';
import type { CheckoutLocation } from '../../../workspace/git/checkout.ts';
import { hasUncommittedWork } from '../../../workspace/git/checkout.ts';
import { gitIn } from '../../../workspace/git/git.ts';
import { resolveSnapshot } from '../../../workspace/git/remote.ts';
import type { Repository } from '../../../workspace/git/repository.ts';
import { snapshotCheckout } from '../../../workspace/git/snapshot.ts';
import { sendCommits } from '../../../workspace/mirrors/mirror.ts';
import type { ClaimLease } from '../../driver/claims.ts';
import type { Host } from '../../host.ts';
import type { Journal } from '../../journal.ts';
import type { CheckoutToStartFrom, StartingPoint } from '../backend.ts';
import { openFleetRepository } from './repository.ts';

export function requireRemote({ remote }: CheckoutLocation): string {
  if (remote) return remote;
  throw new InputError(
    'Workers get the code from the remote "origin", and this repository has none. To add it: git remote add origin URL',
  );
}

export async function startingPoint(checkout: CheckoutToStartFrom): Promise<StartingPoint> {
  const { repository, hidden, secrets, mayPushUncommitted } = checkout;
  if (mayPushUncommitted) {
    const { base, tree, uncommitted, localFiles } = await snapshotCheckout(repository, hidden, secrets);
    return { base, tree, uncommitted, leftOut: localFiles ? localFileWarnings(localFiles, true) : [] };
  }
  const head = await resolveSnapshot(gitIn(repository.checkout, repository.env), 'HEAD');
  if (!head) throw new InputError('This repository has no commit for the workers to start from.');
  const staysHere =
    'Your uncommitted work stays here, and the run starts from HEAD. To push it to origin for the workers, add --send-uncommitted.';
  const leftOut = (await hasUncommittedWork(repository)) ? [staysHere] : [];
  return { base: head.commit, tree: head.tree, uncommitted: false, leftOut };
}

/** Warnings about the files that a run on this machine would have, and a worker will not. */
export function whatWorkersLack({ skills = [] }: Goal, holdoutPaths: readonly string[]): string[] {
  return [
    skills.some(({ folder }) => folder) && 'Of each skill the workers get the SKILL.md, and not the files beside it.',
    holdoutPaths.length > 0 && 'Workers have the holdouts’ commands, but of their files only those that are committed.',
  ].filter((warning) => warning !== false);
}

/** If the push fails, the run is stopped and the error is thrown. */
export async function publishBase(journal: Journal, repository: Repository, claimLease?: ClaimLease): Promise<void> {
  const { state } = journal;
  try {
    await sendCommits(repository, state.id, commitsOf(state));
  } catch (error) {
    await journal.append(closeNow(state, baseNotPushed(state)).events);
    throw error;
  }
  await claimLease?.bind();
}

/** Tries the push again, for a run that was stopped because it failed. */
export async function republishBase(host: Host, state: RunState): Promise<void> {
  if (endingOf(state)?.cause !== 'unpushed') return;
  await sendCommits(await openFleetRepository(host, state, [], host.env), state.id, commitsOf(state));
}
