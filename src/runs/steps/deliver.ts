import type { Step } from '../../core/journal/steps.ts';
import { branchTip } from '../../core/proof/held-back.ts';
import { getsBranch, ownCommitsOf, releasesBase } from '../../core/run/delivery.ts';
import { deliverBranch, dropCommit } from '../../workspace/git/refs.ts';
import { slotsHeldBy } from '../../workspace/worktrees/pool.ts';
import { releaseSlot } from '../../workspace/worktrees/provision.ts';
import type { StepContext } from '../context.ts';
import { releaseCommit } from '../exec/commits.ts';

/** Points the branch at the best checkpoint and gives the worktrees back. A run that has ended holds nothing. */
export async function deliver({ context }: StepContext, { ending }: Extract<Step, { kind: 'deliver' }>): Promise<void> {
  const { journal, repository, store } = context;
  const { state } = journal;
  const tip = branchTip(state);
  await releaseCommit(context, tip);
  const { branch: wanted, origin } = state.spec;
  // A worker has only a mirror. The branch is made where a person follows the run.
  const makesBranch = getsBranch(state, ending) && !context.host.worker;
  const [branch] = await Promise.all([
    makesBranch ? deliverBranch(repository, wanted, tip.commit, ownCommitsOf(state)) : wanted,
    context.sendFiles?.(),
    ...slotsHeldBy(store.home, state.id).map((slot) => releaseSlot(repository, slot)),
    releasesBase(state, ending) && dropCommit(repository, state.id, origin.base),
  ]);
  journal.emit({ type: 'ended', ending, branch });
}

/** A conversation may pause for days, so its run holds no worktree meanwhile. */
export async function awaitWork({ context }: StepContext): Promise<void> {
  const { journal, repository, store } = context;
  await Promise.all(slotsHeldBy(store.home, journal.state.id).map((slot) => releaseSlot(repository, slot)));
  journal.emit({ type: 'awaiting-work' });
}
