import { ownActionKey } from '../../core/forge/events.ts';
import type { ActionResult } from '../../core/journal/action.ts';
import { fetchRef, isAncestor, pushBranch } from '../../workspace/git/remote.ts';
import { recordOwnAction } from './own-actions.ts';
import type { ActionContext, Performer } from './performer.ts';

/** A branch is only moved if it is still where the run found it, so nobody's commits are ever overwritten. */
export const push: Performer<'push'> & Performer<'rebase'> = {
  perform(context: Omit<ActionContext, 'permission'>): Promise<ActionResult> {
    const { action, assignment, state } = context;
    return moveBranch(context, action.branch ?? '', assignment.rebase?.from ?? state.spec.origin.base);
  },

  async happened({ repository, action: { branch, commit = '' } }: Omit<ActionContext, 'permission'>): Promise<boolean> {
    const tip = await fetchRef(repository, `refs/heads/${branch}`);
    return tip !== undefined && isAncestor(repository, commit, tip.commit);
  },
};

/** `from` is the commit that the branch must be at, or empty if the branch must not exist yet. */
export async function moveBranch(
  context: Omit<ActionContext, 'permission'>,
  branch: string,
  from: string,
  tries = 2,
): Promise<ActionResult> {
  const { repository, action, fence } = context;
  const { commit = '' } = action;
  await recordOwnAction(context, ownActionKey('pushed', commit));
  await fence();
  const failure = await pushBranch(repository, branch, commit, from);
  if (!failure) return { status: 'done' };
  // `tip` is null if origin cannot be reached, and undefined if the branch does not exist.
  const tip = await fetchRef(repository, `refs/heads/${branch}`).catch(() => null);
  const unmoved = tip !== null && (tip?.commit ?? '') === from;
  // git may have been killed only because the worker froze for a moment.
  if (unmoved && failure.killed && tries > 1) return moveBranch(context, branch, from, tries - 1);
  if (tip === null || unmoved) return { status: 'failed', note: failure.message };
  // The push may have succeeded, with only its answer lost.
  if (tip && (await isAncestor(repository, commit, tip.commit))) return { status: 'done' };
  const what = tip ? `has moved to ${tip.commit.slice(0, 8)}` : 'is gone';
  return { status: 'stale', note: `The branch ${branch} ${what} since the work began, so nothing was pushed.` };
}
