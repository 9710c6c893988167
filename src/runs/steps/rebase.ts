// Begins the rebase that one of a run's actions needs before it can deliver the work.

import type { Action } from '../../core/journal/action.ts';
import type { Rebase } from '../../core/journal/rebase.ts';
import type { Step } from '../../core/journal/steps.ts';
import { OutsideError } from '../../core/shared/errors.ts';
import { keepCommit } from '../../workspace/git/refs.ts';
import { fetchRef, isAncestor } from '../../workspace/git/remote.ts';
import { replay } from '../../workspace/git/replay.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import { withoutObjectFolder } from '../../workspace/git/repository.ts';
import type { RunContext, StepContext } from '../context.ts';
import { findSentWork } from '../exec/sent-work.ts';

export async function rebaseForAction(
  { context }: StepContext,
  { key }: Extract<Step, { kind: 'rebase' }>,
): Promise<void> {
  const { journal, backend, mask } = context;
  const { state } = journal;
  const action = state.delivery.actionPlan?.actions.find((each) => each.key === key);
  if (!action?.needsRebase || !action.commit) throw new Error(`The action ${key} needs no rebase.`);
  const giveUp = (why: string): void => {
    const status = action.status === 'stale' ? 'stale' : 'failed';
    journal.emit({ type: 'action-ended', key, effect: { status, note: mask(`${action.note} ${why}`) } });
  };
  try {
    const rebase = await planRebase(context, action.commit, action.needsRebase);
    if (typeof rebase === 'string') return giveUp(rebase);
    const { branch, onto, work } = rebase;
    if (work.commit === onto.commit) {
      journal.emit({ type: 'landed', branch, work: action.commit, commit: onto.commit });
      return journal.emit({
        type: 'action-ended',
        key,
        effect: { status: 'done', wasNeedless: true, note: `${branch} has this change already.` },
      });
    }
    await keepRebase(context.repository, state.id, rebase);
    await backend.pushCommits(context, state.id, [onto.commit, work.commit]);
    journal.emit({ type: 'rebased', rebase });
  } catch (error) {
    if (!(error instanceof OutsideError)) throw error;
    giveUp(error.message);
  }
}

/** Returns why there is to be no rebase, if there is not. */
async function planRebase(
  { journal, repository: own }: RunContext,
  commit: string,
  { branch, objection }: NonNullable<Action['needsRebase']>,
): Promise<Rebase | string> {
  const { state } = journal;
  const { origin, assignment } = state.spec;
  const repository = withoutObjectFolder(own);
  const onto = objection
    ? { commit: origin.base, tree: origin.tree }
    : await fetchRef(repository, `refs/heads/${branch}`);
  if (!onto) return 'It is gone now.';
  // Whoever rewrote the branch may have meant to take out what the work builds on.
  if (assignment?.loop && !(await isAncestor(repository, origin.base, onto.commit)))
    return 'Its history was rewritten.';
  const from = (await findSentWork(repository, state, commit, onto.commit))?.work ?? origin.base;
  const replayed = await replay(repository, from, commit, onto);
  return { ...replayed, by: 'action', branch, onto, objection, packagesTree: origin.packagesTree };
}

/** Protects the rebase's commits from git's gc. */
export async function keepRebase(repository: Repository, run: string, { onto, work }: Rebase): Promise<void> {
  for (const { commit } of [onto, work]) await keepCommit(repository, run, commit);
}
