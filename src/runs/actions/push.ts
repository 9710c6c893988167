// Pushes a run's work. A branch only moves if it is still where the run found it, so nobody's commits are overwritten.

import { ownActionKey } from '../../core/forge/events.ts';
import type { ActionResult } from '../../core/journal/action.ts';
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import type { SentWork } from '../../core/journal/rebase.ts';
import type { RunState } from '../../core/journal/state.ts';
import { describeRebase } from '../../core/landing/rebase.ts';
import { passMessageHook, signCommits } from '../../workspace/git/finish.ts';
import { fetchRef, isAncestor, pushBranch } from '../../workspace/git/remote.ts';
import { replay } from '../../workspace/git/replay.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import { withoutObjectFolder } from '../../workspace/git/repository.ts';
import { findSentWork } from '../exec/sent-work.ts';
import { recordOwnAction } from './own-actions.ts';
import type { ActionContext, Performer } from './performer.ts';
import { FOUND_DONE } from './performer.ts';

type PushContext = Omit<ActionContext, 'permission'>;

export const push: Performer<'push'> = {
  async perform(context: PushContext): Promise<ActionResult> {
    const { branch = '', newBranch } = context.action;
    return newBranch ? pushToOwnBranch(context, newBranch) : pushWork(context, branch, false);
  },
  happened: wasPushed,
};

/** Replaces a pull request's branch with its rebase. */
export const pushRebase: Performer<'rebase'> = {
  async perform(context: PushContext): Promise<ActionResult> {
    const { action, assignment, state } = context;
    const { branch = '', commit: work = '' } = action;
    const { from = '', onto = '' } = assignment.rebase ?? {};
    const repository = withoutObjectFolder(context.repository);
    const checked = await passMessageHook(repository, onto, work);
    if ('refusal' in checked) return refusedMessage(branch, checked.refusal);
    // The rebase has rewritten every commit that the branch adds to its base.
    const target = await fetchRef(repository, `refs/heads/${assignment.items[0]?.subject?.base}`);
    const commit = await signUpTo(repository, target?.commit ?? onto, checked.commit);
    return moveBranch(context, { branch, base: state.spec.origin.base, work, commit }, from);
  },
  happened: wasPushed,
};

async function wasPushed(context: PushContext): Promise<ActionResult | false> {
  const { repository, state, action } = context;
  const { branch = '', newBranch, commit: work = '' } = action;
  const name = newBranch ? ownBranchOf(state) : branch;
  const tip = name && (await fetchRef(repository, `refs/heads/${name}`));
  const sent = tip ? await findSentWork(repository, state, work, tip.commit) : undefined;
  return sent?.work === work && { ...pushed(context, name as string, sent.commit), note: FOUND_DONE };
}

/** The branch that an earlier push has made for this run, or may have. */
export function ownBranchOf(state: RunState): string | undefined {
  return state.delivery.sent.findLast(({ isOwn }) => isOwn)?.branch;
}

/** If `wanted` is somebody else's branch, or an earlier run's, the name gets the run's id. */
export async function pushToOwnBranch(context: PushContext, wanted: string): Promise<ActionResult> {
  const { repository, state, action } = context;
  const known = ownBranchOf(state);
  if (known) return pushWork(context, known, true);
  const tip = await fetchRef(repository, `refs/heads/${wanted}`);
  const isTaken = tip !== undefined && !(await findSentWork(repository, state, action.commit ?? '', tip.commit));
  return pushWork(context, isTaken ? `${wanted}-${state.id}` : wanted, true);
}

async function pushWork(context: PushContext, branch: string, isOwn: boolean): Promise<ActionResult> {
  const { state, action } = context;
  const { base } = state.spec.origin;
  const { commit: work = '' } = action;
  const repository = withoutObjectFolder(context.repository);
  const tip = await fetchRef(repository, `refs/heads/${branch}`);
  const earlier = tip && (await findSentWork(repository, state, work, tip.commit));
  if (earlier?.work === work) return pushed(context, branch, earlier.commit);
  if (tip ? tip.commit !== (earlier?.commit ?? base) : !isOwn) return moved(branch, tip);
  const unpublished = !tip && (await findUnpublishedBase(context));
  if (unpublished) return unpublished;
  const onto = tip ?? { commit: base, tree: state.spec.origin.tree };
  const replayed = await replay(repository, earlier?.work ?? base, work, onto);
  const checked = await passMessageHook(repository, onto.commit, replayed.work.commit);
  if ('refusal' in checked) return refusedMessage(branch, checked.refusal);
  const commit = await signUpTo(repository, onto.commit, checked.commit);
  return moveBranch(context, { branch, base, work, commit, ...(isOwn && { isOwn }) }, tip?.commit ?? '');
}

/** A typed goal may have started from work that is only on the user's machine, and a new branch would publish that. */
async function findUnpublishedBase({
  repository,
  state,
  action,
  assignment,
}: PushContext): Promise<ActionResult | undefined> {
  const { branch = '' } = action;
  if (assignment.loop && !state.delivery.pullRequestedFor) return undefined;
  const target = await fetchRef(repository, `refs/heads/${branch}`);
  if (!target) return moved(branch, undefined);
  if (await isAncestor(repository, state.spec.origin.base, target.commit)) return undefined;
  const note = `The work starts from changes that ${branch} on origin lacks, and a push would publish them.`;
  return { status: 'failed', note, needsRebase: { branch } };
}

async function signUpTo(repository: Repository, from: string, to: string): Promise<string> {
  return (await signCommits(repository, from, to)).get(to) ?? to;
}

/** `from` is the commit that the branch must be at, or empty if the branch must not exist yet. */
async function moveBranch(context: PushContext, sent: SentWork, from: string, tries = 2): Promise<ActionResult> {
  const { repository, fence } = context;
  const { branch, commit } = sent;
  await context.record({ type: 'sending', sent });
  await recordOwnAction(context, ownActionKey('pushed', commit));
  await fence();
  const failure = await pushBranch(repository, branch, commit, from);
  if (!failure) return pushed(context, branch, commit);
  // `tip` is null if origin cannot be reached, and undefined if the branch does not exist.
  const tip = await fetchRef(repository, `refs/heads/${branch}`).catch(() => null);
  const unmoved = tip !== null && (tip?.commit ?? '') === from;
  // git may have been killed only because the worker froze for a moment.
  if (unmoved && failure.killed && tries > 1) return moveBranch(context, sent, from, tries - 1);
  if (tip === null || unmoved) return { status: 'failed', note: failure.message };
  // The push may have succeeded, with only its answer lost.
  if (tip && (await isAncestor(repository, commit, tip.commit))) return pushed(context, branch, commit);
  return moved(branch, tip);
}

function pushed({ action }: PushContext, branch: string, commit: string): ActionResult {
  return { status: 'done', commit, ...(branch !== action.branch && { newBranch: branch }) };
}

function moved(branch: string, tip: Snapshot | undefined): ActionResult {
  const what = tip ? `has moved to ${tip.commit.slice(0, 8)}` : 'is gone';
  const note = `The branch ${branch} ${what} since the work began, so nothing was pushed.`;
  return { status: 'stale', note, needsRebase: tip && { branch } };
}

function refusedMessage(branch: string, output: string): ActionResult {
  const objection = { kind: 'message', output } as const;
  return {
    status: 'failed',
    note: describeRebase({ branch, conflicts: [], objection }),
    needsRebase: { branch, objection },
  };
}
