// Gives a run that cannot land as it is back to its agent, on the branch's tip, and waits for it.

import type { Snapshot } from '../../../core/journal/checkpoint.ts';
import type { LandingEntry } from '../../../core/journal/landing.ts';
import type { Objection } from '../../../core/journal/objection.ts';
import type { Rebase } from '../../../core/journal/rebase.ts';
import { bestOf } from '../../../core/journal/selectors.ts';
import type { RunState } from '../../../core/journal/state.ts';
import type { Step } from '../../../core/journal/steps.ts';
import { STEPS } from '../../../core/journal/steps.ts';
import { isBeingRebased, whyNotDeliverable, whyNotSentBack } from '../../../core/landing/entries.ts';
import { describeRebase } from '../../../core/landing/rebase.ts';
import { sharedChecks } from '../../../core/landing/suites.ts';
import { PawlError } from '../../../core/shared/errors.ts';
import { resolveSnapshot } from '../../../workspace/git/remote.ts';
import { replay } from '../../../workspace/git/replay.ts';
import { backendOf } from '../../backends/index.ts';
import type { StepContext } from '../../context.ts';
import type { Watcher } from '../../host.ts';
import { Journal } from '../../journal.ts';
import { keepRebase } from '../rebase.ts';
import type { Queue } from './queue.ts';
import { currentRound, openQueue, orSetAllAside, readEntry, readLanded, setAside } from './queue.ts';
import { checkTogether, dropOutdatedChecks } from './try-combination.ts';
import { findWorkOnTip } from './work-on-tip.ts';

export async function sendBack(step: StepContext, { run: id }: Extract<Step, { kind: 'send-back' }>): Promise<void> {
  const queue = openQueue(step.context);
  await orSetAllAside(queue, async () => {
    const reason = await rebaseEntry(step, queue, id);
    step.signal.throwIfAborted();
    if (reason) await setAside(queue, id, reason);
  });
}

/** Returns why the run is to be set aside, if it is. */
async function rebaseEntry(step: StepContext, queue: Queue, id: string): Promise<string | undefined> {
  const { journal } = queue.context;
  const entry = journal.state.landing.entries.find((each) => each.id === id) as LandingEntry;
  const { tip } = currentRound(queue);
  const run = await readEntry(queue, id);
  const isOpen = isBeingRebased(run);
  const obstacle = isOpen ? undefined : whyNotDeliverable(run);
  if (obstacle) return obstacle;
  if (!isOpen) await dropOutdatedChecks(step, queue);
  const rebase = isOpen ? undefined : await planRebase(queue, run, tip, entry.objection);
  const text = describeRebase(rebase ?? (run.rebase.current as Rebase));
  const why = entry.objection?.kind ?? 'conflict';
  if (rebase) {
    const refusal = whyNotSentBack(entry, tip.commit, why) ?? (await whyNeedsUncommitted(step, queue, run, rebase));
    if (refusal) return `${text} ${refusal}`;
    await keepRebase(queue.repository, id, rebase);
    const owner = await Journal.open(queue.context.store, id);
    await (await backendOf(run.spec)).pushCommits({ ...queue.context, journal: owner }, id, [
      tip.commit,
      rebase.work.commit,
    ]);
  }
  await journal.append([{ type: 'sent-back', run: id, tip: tip.commit, why, text }]);
  try {
    const ended = await queue.context.watcher.rebaseRun?.(
      id,
      { rebase, work: bestOf(run).commit },
      watcherFor(step, id),
    );
    const problem = ended && (whyNotDeliverable(ended) ?? ended.rebase.whyDropped);
    return problem && `${text} ${problem}`;
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    return `${text} ${error.message}`;
  }
}

async function planRebase(
  queue: Queue,
  run: RunState,
  onto: Snapshot,
  objection: Objection | undefined,
): Promise<Rebase> {
  const from = (await findWorkOnTip(queue, run, onto))?.work ?? run.spec.origin.base;
  return {
    ...(await replay(queue.repository, from, bestOf(run).commit, onto)),
    by: 'landing',
    branch: queue.spec.branch,
    onto,
    objection,
    others: sharedChecks(run, await readLanded(queue)),
    packagesTree: queue.context.journal.state.spec.origin.packagesTree,
  };
}

/** An agent must not be paid to write again what the user has not committed yet. */
async function whyNeedsUncommitted(
  step: StepContext,
  queue: Queue,
  run: RunState,
  rebase: Rebase,
): Promise<string | undefined> {
  const { repository } = queue;
  const { base, uncommitted } = run.spec.origin;
  const head =
    uncommitted && rebase.objection?.kind !== 'message' && (await resolveSnapshot(repository.git, `${base}^`));
  if (!head) return undefined;
  const theirs = await replay(repository, head.commit, base, rebase.onto);
  if (theirs.work.commit === rebase.onto.commit) return undefined;
  const alone = await replay(repository, base, bestOf(run).commit, head);
  const needsIt = alone.conflicts.length > 0 || (await checkTogether(step, [run], alone.work, head)).length > 0;
  return needsIt ? 'It builds on work that was uncommitted when it started. Commit that, and land again.' : undefined;
}

function watcherFor({ context, signal }: StepContext, id: string): Watcher {
  const { onActivity, askConsent } = context.watcher;
  const stopped = new AbortController();
  signal.addEventListener('abort', () => stopped.abort('Its landing was stopped.'));
  return {
    signal: stopped.signal,
    askConsent,
    onActivity: (text): void => onActivity?.(`${id}: ${text}`),
    onEvent(entry): void {
      if (entry.type === 'step-started') onActivity?.(`${id}: ${STEPS[entry.step.kind].title}`);
    },
  };
}
