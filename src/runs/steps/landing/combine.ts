// Begins a round: puts the change of each waiting run on the tip, one on top of the other.

import type { TreeChange } from '../../../core/goal/scope.ts';
import type { LandingEntry, Round } from '../../../core/journal/landing.ts';
import { bestOf } from '../../../core/journal/selectors.ts';
import { isBeingRebased, stagesAfter, waitingEntries, whyNotDeliverable } from '../../../core/landing/entries.ts';
import { formatList } from '../../../core/shared/text.ts';
import { passMessageHook } from '../../../workspace/git/finish.ts';
import { findUncommittedWork } from '../../../workspace/git/local-branch.ts';
import { changesBetween } from '../../../workspace/git/objects.ts';
import { isAncestor } from '../../../workspace/git/remote.ts';
import { replayStages } from '../../../workspace/git/replay.ts';
import type { StepContext } from '../../context.ts';
import type { Queue } from './queue.ts';
import { markLanded, openQueue, orSetAllAside, readEntry, setAside } from './queue.ts';
import { readTips } from './tips.ts';
import { findWorkOnTip, whyNotAgain, whyPartIsMissing } from './work-on-tip.ts';

export async function combine({ context, signal }: StepContext): Promise<void> {
  const queue = openQueue(context);
  await orSetAllAside(queue, async () => {
    const round: Round = { ...(await readTips(queue.repository, queue.spec)), links: [], conflicts: [], passed: 0 };
    const uncommittedIn = await findUncommittedWork(queue.repository, queue.spec.branch);
    for (const entry of waitingEntries(context.journal.state)) {
      signal.throwIfAborted();
      if (!entry.objection && (await isItsTurn(queue, round, entry)))
        await addLink(queue, round, entry.id, uncommittedIn);
    }
    context.journal.emit({ type: 'combined', round });
  });
}

/** A run that started from another run's work comes after that one. */
async function isItsTurn(queue: Queue, round: Round, { id, after }: LandingEntry): Promise<boolean> {
  if (!after || round.links.some((link) => link.id === after)) return true;
  const { result } = queue.context.journal.state.landing.entries.find((entry) => entry.id === after) ?? {};
  if (!result) return false;
  if ('reason' in result) await setAside(queue, id, `It starts from the work of run ${after}, which has not landed.`);
  return 'commit' in result;
}

async function addLink(
  queue: Queue,
  round: Round,
  id: string,
  uncommittedIn: (changes: readonly TreeChange[]) => string[],
): Promise<void> {
  const { repository, context, spec } = queue;
  const run = await readEntry(queue, id);
  if (isBeingRebased(run)) return void round.conflicts.push(id);
  const obstacle = whyNotDeliverable(run);
  if (obstacle) return setAside(queue, id, obstacle);
  if (run.steering.revision?.number !== spec.runs.find((each) => each.id === id)?.revision)
    return setAside(queue, id, 'It was revised while it waited to land. Look at it, and land it again.');
  const { base } = run.spec.origin;
  const { commit: work } = bestOf(run);
  const { commit, tree } = round.links.at(-1) ?? round.tip;
  const sent = await findWorkOnTip(queue, run, round.tip);
  if (sent?.work === work) {
    const link = { id, base, work, commit: sent.commit, adds: false };
    if (await isOnAllBranches(queue, round, sent.commit)) return markLanded(queue, link);
    return void round.links.push({ ...link, commit, tree, found: sent.commit });
  }
  const { fixes } = run.spec.origin;
  if (fixes && !sent)
    return setAside(
      queue,
      id,
      `It fixes ${fixes.name}, and ${queue.spec.branch} does not have that change. Land it --onto a branch that has, or use pawl apply.`,
    );
  const lacking = await whyPartIsMissing(queue, run, round.tip);
  if (lacking) return setAside(queue, id, lacking);
  const replayed = await replayStages(repository, sent?.work ?? base, stagesAfter(run, sent?.work), { commit, tree });
  const inTheWay = uncommittedIn(await changesBetween(repository, tree, replayed.work.tree));
  if (inTheWay.length > 0) {
    const reason = `Your checkout of ${spec.branch} has uncommitted work in ${formatList(inTheWay)}. Commit or stash it, and land again.`;
    return setAside(queue, id, reason);
  }
  const changedSince = await whyNotAgain(queue, run, round.tip, replayed);
  if (changedSince) return setAside(queue, id, changedSince);
  if (replayed.conflicts.length > 0) return void round.conflicts.push(id);
  const checked = await passMessageHook(repository, commit, replayed.work.commit);
  if ('refusal' in checked)
    return context.journal.emit({
      type: 'objected',
      run: id,
      objection: { kind: 'message', output: context.mask(checked.refusal) },
    });
  round.links.push({
    id,
    base,
    work,
    commit: checked.commit,
    tree: replayed.work.tree,
    adds: checked.commit !== commit,
  });
}

async function isOnAllBranches(
  { repository, spec }: Queue,
  { local, remote }: Round,
  commit: string,
): Promise<boolean> {
  if (local && !(await isAncestor(repository, commit, local))) return false;
  return !spec.push || (remote !== undefined && isAncestor(repository, commit, remote));
}
