import type { Step } from '../../core/journal/events.ts';
import { branchTip } from '../../core/proof/gates/secrets.ts';
import { deliverBranch, dropCommit } from '../../workspace/git/refs.ts';
import { slotsHeldBy } from '../../workspace/worktrees/pool.ts';
import { release } from '../../workspace/worktrees/provision.ts';
import type { StepContext } from '../context.ts';
import { releaseCommit } from '../exec/commits.ts';

/** Points the branch at the best checkpoint and gives the worktrees back. A run that has ended holds nothing. */
export async function deliver({ context }: StepContext, { ending }: Extract<Step, { kind: 'deliver' }>): Promise<void> {
  const { journal, repository, store } = context;
  const { state } = journal;
  const tip = branchTip(state);
  await releaseCommit(context, tip);
  // A loop that runs all day must not leave a branch behind for every run that changed nothing.
  const branchless = state.order
    ? tip.changes.length === 0
    : ending.outcome === 'check-broken' && state.calls.length === 0;
  const own = state.checkpoints.map(({ commit }) => commit);
  const [branch] = await Promise.all([
    branchless || state.parent || context.host.worker
      ? state.branch
      : deliverBranch(repository, state.branch, tip.commit, own),
    context.sendFiles?.(),
    ...slotsHeldBy(store.home, state.id).map((slot) => release(repository, slot)),
    // Nor a ref for every report.
    ending.outcome === 'reported' &&
      state.order?.job === 'report' &&
      !state.origin.uncommitted &&
      !state.fleet &&
      dropCommit(repository, state.id, state.origin.base),
  ]);
  journal.emit({ type: 'ended', ending, branch });
}
