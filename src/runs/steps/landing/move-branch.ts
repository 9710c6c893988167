// Moves the branch to the last link of a round that has passed.

import type { Link, Round } from '../../../core/journal/landing.ts';
import { bestOf } from '../../../core/journal/selectors.ts';
import { whyNotDeliverable } from '../../../core/landing/entries.ts';
import { OutsideError } from '../../../core/shared/errors.ts';
import { signCommits } from '../../../workspace/git/finish.ts';
import { fastForward, findUncommittedWork } from '../../../workspace/git/local-branch.ts';
import { changesBetween } from '../../../workspace/git/objects.ts';
import { pushBranch } from '../../../workspace/git/remote.ts';
import type { StepContext } from '../../context.ts';
import { warn } from '../../context.ts';
import type { Queue } from './queue.ts';
import { currentRound, markLanded, openQueue, orSetAllAside, readEntry, tellRun } from './queue.ts';
import { readTips } from './tips.ts';

export async function moveBranch({ context }: StepContext): Promise<void> {
  const queue = openQueue(context);
  await orSetAllAside(queue, async () => {
    const moved = await move(queue, currentRound(queue));
    context.journal.emit({ type: 'round-ended', moved });
  });
}

/** Returns false if the round is out of date. */
async function move(queue: Queue, round: Round): Promise<boolean> {
  const { repository, spec } = queue;
  const { branch } = spec;
  const last = round.links.at(-1) as Link;
  const signed = await signCommits(repository, round.tip.commit, last.commit);
  const links = round.links.map((link) => ({ ...link, commit: link.found ?? signed.get(link.commit) ?? link.commit }));
  const target = signed.get(last.commit) ?? last.commit;
  if (await isOutOfDate(queue, round)) return false;
  // With these records, the next landing finds the work on the branch, wherever this one is killed.
  for (const { id, base, work, commit, found } of links)
    if (!found) await tellRun(queue, id, { type: 'sending', sent: { branch, base, work, commit } });
  if (spec.push && round.remote !== target) {
    const failure = await pushBranch(repository, branch, target);
    if (failure && (await isOutOfDate(queue, round))) return false;
    if (failure)
      throw new OutsideError(`origin did not take ${branch}: ${failure.message} For a protected branch, use pawl pr.`);
  }
  const refusal = round.local && round.local !== target ? await fastForward(repository, branch, target) : undefined;
  if (refusal && spec.push) warn(queue.context, `${branch} has moved on origin, and not here: ${refusal}`);
  else if (refusal && (await isOutOfDate(queue, round))) return false;
  else if (refusal) throw new OutsideError(`git did not move ${branch}: ${refusal}`);
  for (const link of links) await markLanded(queue, link);
  return true;
}

/** Whether the branch, a run or the files in the checkout have changed while the checks ran. */
async function isOutOfDate(queue: Queue, round: Round): Promise<boolean> {
  const { repository, spec } = queue;
  const { local, remote } = await readTips(repository, spec);
  if (local !== round.local || remote !== round.remote) return true;
  for (const { id, work } of round.links) {
    const run = await readEntry(queue, id);
    if (whyNotDeliverable(run) || bestOf(run).commit !== work) return true;
  }
  const changes = await changesBetween(repository, round.tip.tree, (round.links.at(-1) as Link).tree);
  return (await findUncommittedWork(repository, spec.branch))(changes).length > 0;
}
