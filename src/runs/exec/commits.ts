// Where a run's commits go. Each is made in the run's own folder of objects, and is scanned for secrets there. A clean
// one is copied to the user's repository at once. Any other is held back until a person approves it.

import type { Change } from '../../core/goal/scope.ts';
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import type { Secret } from '../../core/journal/events.ts';
import { factsOf } from '../../core/journal/state.ts';
import { isHeldBack } from '../../core/proof/gates/secrets.ts';
import { holdCommit, isHeld, markHeld, unmarkHeld } from '../../workspace/git/held-commits.ts';
import { changesBetween } from '../../workspace/git/objects.ts';
import { copyCommit, keepCommit } from '../../workspace/git/refs.ts';
import { sendCommits } from '../../workspace/mirrors/mirror.ts';
import { sendHeld } from '../backends/fleet/held-commits.ts';
import type { Context } from '../context.ts';
import { withOrigin } from '../host.ts';

/** For the journal. A file's name may be the secret. */
export async function secretsIn({ scanner, journal }: Context, changes: readonly Change[]): Promise<Secret[]> {
  const secrets = await scanner.added(journal.state.origin.tree, changes);
  return secrets.map((secret) => ({ ...secret, path: scanner.mask(secret.path) }));
}

/** `changes` are against the run's base, where the caller has them. */
export async function saveCommit(context: Context, snapshot: Snapshot, changes?: readonly Change[]): Promise<void> {
  const { journal, repository } = context;
  const { id, origin, checkpoints } = journal.state;
  const { commit, tree } = snapshot;
  if (checkpoints.some((saved) => saved.commit === commit)) return;
  const secrets = await secretsIn(context, changes ?? (await changesBetween(repository, origin.tree, tree)));
  if (secrets.length > 0 && !factsOf(journal.state, snapshot).secrets?.length)
    journal.emit({ type: 'scanned', tree, secrets });
  // A child may start from work that is held back, and its commits then have that in their history.
  if (isHeldBack(journal.state, snapshot) || isHeld(repository, origin.base)) return holdCommit(repository, commit);
  await copyCommit(repository, commit);
  await keepCommit(repository, id, commit);
}

/** Before a commit goes onto a branch: one that was held back and has been approved now goes where a clean one went. */
export async function releaseCommit(context: Context, snapshot: Snapshot): Promise<void> {
  const { journal, repository } = context;
  const { commit } = snapshot;
  if (!isHeld(repository, commit) || isHeldBack(journal.state, snapshot) || journal.state.parent) return;
  await copyCommit(repository, commit);
  await keepCommit(repository, journal.state.id, commit);
  if (journal.state.fleet)
    await withOrigin(context.host, 'push', () => sendCommits(repository, journal.state.id, [commit]));
  unmarkHeld(repository, commit);
}

/**
 * In a fleet, the journal never names a commit that another worker could not get. One that is held back goes through the
 * store, and so does one that origin does not take. `onShared` is called once the journal may name them, even if the
 * push then throws.
 */
export async function shareCommits(context: Context, commits: readonly string[], onShared?: () => void): Promise<void> {
  const { journal, repository, host, driver, pace } = context;
  const { id, fleet } = journal.state;
  const held = fleet ? commits.filter((commit) => isHeld(repository, commit)) : [];
  const clean = fleet ? commits.filter((commit) => !held.includes(commit)) : [];
  await sendHeld(host.store, repository, id, driver, held);
  if (clean.length === 0) return onShared?.();
  // Waiting for origin is no working time.
  pace?.(false);
  try {
    await withOrigin(host, 'push', async () => {
      await journal.requireOwner();
      await sendCommits(repository, id, clean);
    });
  } catch (error) {
    await sendHeld(host.store, repository, id, driver, clean);
    for (const commit of clean) markHeld(repository, commit);
    onShared?.();
    throw error;
  }
  pace?.(true);
  onShared?.();
}
