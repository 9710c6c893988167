import { traceOf } from '../../core/forge/webhook-events.ts';
import type { Effect } from '../../core/journal/action.ts';
import { fetchRef, isAncestor, pushBranch } from '../../workspace/git/remote.ts';
import { leaveTrace } from './open-forge.ts';
import type { ActionContext, Performer } from './performer.ts';

/** A branch moves only from the commit that the run found it at, so nobody's commits are ever pushed over. */
export const push: Performer<'push'> & Performer<'rebase'> = {
  perform: (actionContext: Omit<ActionContext, 'permit'>) =>
    moveBranch(
      actionContext,
      actionContext.action.branch ?? '',
      actionContext.order.rebase?.from ?? actionContext.state.spec.origin.base,
    ),

  async happened({ repository, action: { branch, commit = '' } }: Omit<ActionContext, 'permit'>): Promise<boolean> {
    const tip = await fetchRef(repository, `refs/heads/${branch}`);
    return tip !== undefined && isAncestor(repository, commit, tip.commit);
  },
};

/** `from` is empty for a branch that must be new. */
export async function moveBranch(
  actionContext: Omit<ActionContext, 'permit'>,
  branch: string,
  from: string,
  tries = 2,
): Promise<Effect> {
  const { repository, store, action, fence } = actionContext;
  const { commit = '' } = action;
  await leaveTrace(store, repository.project, traceOf('pushed', commit));
  await fence();
  const failure = await pushBranch(repository, branch, commit, from);
  if (!failure) return { status: 'done' };
  const tip = await fetchRef(repository, `refs/heads/${branch}`).catch(() => null);
  const unmoved = tip !== null && (tip?.commit ?? '') === from;
  // As when its worker froze for a moment.
  if (unmoved && failure.killed && tries > 1) return moveBranch(actionContext, branch, from, tries - 1);
  if (tip === null || unmoved) return { status: 'failed', note: failure.complaint };
  // The answer can be lost on its way back from a push that went through.
  if (tip && (await isAncestor(repository, commit, tip.commit))) return { status: 'done' };
  const what = tip ? `has moved to ${tip.commit.slice(0, 8)}` : 'is gone';
  return { status: 'stale', note: `The branch ${branch} ${what} since the work began, so nothing was pushed.` };
}
