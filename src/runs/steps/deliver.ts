import type { Step } from '../../core/events.ts';
import { bestOf } from '../../core/state.ts';
import { poolOf, slotsHeldBy } from '../../workspace/pool.ts';
import { release } from '../../workspace/provision.ts';
import { deliverBranch } from '../../workspace/refs.ts';
import type { StepContext } from '../context.ts';

/** Points the branch at the best checkpoint and gives the worktrees back. A run that has ended holds nothing. */
export async function deliver({ context }: StepContext, { ending }: Extract<Step, { kind: 'deliver' }>): Promise<void> {
  const { journal, repository, store } = context;
  const { state } = journal;
  // A loop that runs all day must not leave a branch behind for every run that changed nothing.
  const branchless = state.order
    ? bestOf(state).changes.length === 0
    : ending.outcome === 'check-broken' && state.calls.length === 0;
  const own = state.checkpoints.map(({ commit }) => commit);
  const [branch] = await Promise.all([
    branchless || state.parent || context.host.worker
      ? state.branch
      : deliverBranch(repository, state.branch, bestOf(state).commit, own),
    context.sendFiles?.(),
    ...slotsHeldBy(poolOf(store.home, repository.gitDir), state.id).map((slot) => release(repository, slot)),
  ]);
  journal.emit({ type: 'ended', ending, branch });
}
