import type { Effect } from '../core/actions/action.ts';
import { fetchRef, isAncestor, pushBranch } from '../workspace/remote.ts';
import type { Deed, Performer } from './performer.ts';

/** The branch moves only from the commit that the run began at, so nobody's commits are ever pushed over. */
export const push: Performer<'push'> = {
  async perform(deed: Deed<'push'>): Promise<Effect> {
    const { repository, state, action } = deed;
    const { branch = '', commit = '' } = action;
    const complaint = await pushBranch(repository, branch, commit, state.origin.base);
    if (complaint === undefined) return { status: 'done' };
    const tip = await fetchRef(repository, `refs/heads/${branch}`).catch(() => null);
    if (tip === null || tip?.commit === state.origin.base) return { status: 'failed', note: complaint };
    // The answer can be lost on its way back from a push that went through.
    if (tip && (await isAncestor(repository, commit, tip.commit))) return { status: 'done' };
    const what = tip ? `has moved to ${tip.commit.slice(0, 8)}` : 'is gone';
    return { status: 'stale', note: `The branch ${branch} ${what} since the work began, so nothing was pushed.` };
  },

  async happened({ repository, action: { branch, commit = '' } }: Deed<'push'>): Promise<boolean> {
    const tip = await fetchRef(repository, `refs/heads/${branch}`);
    return tip !== undefined && isAncestor(repository, commit, tip.commit);
  },
};
