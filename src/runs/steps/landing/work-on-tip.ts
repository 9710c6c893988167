// Finds how much of a run's work a branch has already.

import type { Snapshot } from '../../../core/journal/checkpoint.ts';
import type { Replayed } from '../../../core/journal/rebase.ts';
import { bestOf } from '../../../core/journal/selectors.ts';
import type { RunState } from '../../../core/journal/state.ts';
import { earlierWork } from '../../../core/landing/entries.ts';
import { isAncestor } from '../../../workspace/git/remote.ts';
import { findRewrites, hasChange } from '../../../workspace/git/replay.ts';
import { findSentWork } from '../../exec/sent-work.ts';
import { repositoryOf } from '../../repository.ts';
import type { Queue } from './queue.ts';

/** The part of the run's work that the tip has already. A run of the fleet has its commits fetched first. */
export async function findWorkOnTip(
  { context, repository }: Queue,
  run: RunState,
  tip: Snapshot,
): ReturnType<typeof findSentWork> {
  const { base, fixes } = run.spec.origin;
  const { commit } = bestOf(run);
  const earlier = earlierWork(run);
  if (run.spec.fleet) await repositoryOf(context.host, run, [base, commit, ...earlier.map(({ work }) => work)]);
  const found = await findSentWork(repository, run, commit, tip.commit);
  if (found?.work === commit) return found;
  // A person may have amended or rebased a commit, or committed what was applied. Only the files can show that.
  for (const sent of earlier) {
    if (sent.work === found?.work) break;
    for (const snapshot of [...(await findRewrites(repository, sent.commit, tip.commit)), tip])
      if (await hasChange(repository, snapshot, fixes?.base ?? base, sent.work))
        return { work: sent.work, commit: snapshot.commit };
  }
  return found;
}

/** Landing this work again would undo what a person has done to it since. A branch that was reset may get it again. */
export async function whyNotAgain(
  { repository, spec }: Queue,
  run: RunState,
  tip: Snapshot,
  replayed: Replayed,
): Promise<string | undefined> {
  const { landed } = run.delivery;
  if (landed?.work !== bestOf(run).commit || landed.branch !== spec.branch) return undefined;
  if (replayed.conflicts.length === 0 && (await findRewrites(repository, landed.commit, tip.commit)).length === 0)
    return undefined;
  return `It has landed on ${spec.branch} before, as ${landed.commit.slice(0, 8)}, and that work has been changed since. To get its files again: pawl apply ${run.id}`;
}

/** A revision that was rebased has the run's earlier work in its base, and no longer in its change. */
export async function whyPartIsMissing(
  { repository, spec }: Queue,
  run: RunState,
  tip: Snapshot,
): Promise<string | undefined> {
  const { base } = run.spec.origin;
  for (const { commit, branch } of run.delivery.sent.filter(
    (sent) => sent.base !== base && sent.branch !== spec.branch,
  )) {
    if ((await isAncestor(repository, commit, base)) && !(await isAncestor(repository, commit, tip.commit)))
      return `Its first part has landed on ${branch} as ${commit.slice(0, 8)}, and ${spec.branch} lacks that commit.`;
  }
  return undefined;
}
