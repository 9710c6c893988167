// Saves a run's commits. Each is made in the run's own object folder, and is scanned for secrets there. A commit
// without secrets is copied to the user's repository at once. A commit with secrets is held back until a person
// approves it.

import type { TreeChange } from '../../core/goal/scope.ts';
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import type { SecretFinding } from '../../core/journal/facts.ts';
import { factsOf } from '../../core/journal/selectors.ts';
import { isHeldBack } from '../../core/proof/held-back.ts';
import { holdCommit, isHeld, unmarkHeld } from '../../workspace/git/held-commits.ts';
import { changesBetween } from '../../workspace/git/objects.ts';
import { copyCommit, keepCommit } from '../../workspace/git/refs.ts';
import type { RunContext } from '../context.ts';

/** Scans `changes` for secrets. Paths are masked for the journal, because a file's name may be the secret. */
export async function scanForSecrets(
  { scanner, journal }: RunContext,
  changes: readonly TreeChange[],
): Promise<SecretFinding[]> {
  const secrets = await scanner.added(journal.state.spec.origin.tree, changes);
  return secrets.map((secret) => ({ ...secret, path: scanner.mask(secret.path) }));
}

/** `changes` are relative to the run's base. They are computed if the caller does not pass them. */
export async function saveCommit(
  context: RunContext,
  snapshot: Snapshot,
  changes?: readonly TreeChange[],
): Promise<void> {
  const { journal, repository } = context;
  const { id } = journal.state;
  const { origin } = journal.state.spec;
  const { checkpoints } = journal.state.work;
  const { commit, tree } = snapshot;
  if (checkpoints.some((saved) => saved.commit === commit)) return;
  const secrets = await scanForSecrets(context, changes ?? (await changesBetween(repository, origin.tree, tree)));
  if (secrets.length > 0 && !factsOf(journal.state, snapshot).secrets?.length)
    journal.emit({ type: 'scanned', tree, secrets });
  // A child may start from work that is held back, and its commits then have that in their history.
  if (isHeldBack(journal.state, snapshot) || isHeld(repository, origin.base)) return holdCommit(repository, commit);
  await copyCommit(repository, commit);
  await keepCommit(repository, id, commit);
}

/**
 * Copies a held-back commit that has since been approved to the user's repository. Call this before putting it on a
 * branch.
 */
export async function releaseCommit(context: RunContext, snapshot: Snapshot): Promise<void> {
  const { journal, repository } = context;
  const { commit } = snapshot;
  if (!isHeld(repository, commit) || isHeldBack(journal.state, snapshot) || journal.state.spec.parent) return;
  await copyCommit(repository, commit);
  await keepCommit(repository, journal.state.id, commit);
  await context.backend.pushCommits(context, journal.state.id, [commit]);
  unmarkHeld(repository, commit);
}
