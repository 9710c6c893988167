// Replays cases. Each trial has its own repository and store, so it cannot see the run that it replays or another
// trial, and appears in no list. A trial's spend counts as the experiment's spend.

import path from 'node:path';
import pLimit from 'p-limit';
import { DEFAULT_SANDBOX, type Goal } from '../../../core/goal/goal.ts';
import type { CreatedEvent } from '../../../core/journal/events.ts';
import type { Experiment, Trial, Variant } from '../../../core/journal/experiment.ts';
import { overBudget } from '../../../core/limits/budget.ts';
import { fold } from '../../../core/run/fold.ts';
import { candidateOf } from '../../../core/run/kinds/experiment/flow.ts';
import { experimentIn } from '../../../core/run/kinds/experiment/index.ts';
import { buildReplay, type TrialSlot, trialsLeft } from '../../../core/run/kinds/experiment/replay.ts';
import { trialResult } from '../../../core/run/kinds/experiment/trial.ts';
import { isLoopRun, listedNames } from '../../../core/security/confinement-options.ts';
import { withoutFleet } from '../../../core/security/env.ts';
import { InputError, OutsideError } from '../../../core/shared/errors.ts';
import { oneLine } from '../../../core/shared/text.ts';
import { isDiskFull } from '../../../store/db/errors.ts';
import { Store } from '../../../store/store.ts';
import { removeTree } from '../../../workspace/files.ts';
import { branchName } from '../../../workspace/git/refs.ts';
import type { Repository } from '../../../workspace/git/repository.ts';
import { createIsolatedRepository } from '../../../workspace/worktrees/isolated.ts';
import { poolRoots } from '../../../workspace/worktrees/pool-path.ts';
import type { RunContext, StepContext } from '../../context.ts';
import { isOverDailyBudget } from '../../driver/daily-budget.ts';
import { createRun } from '../../driver/ownership.ts';
import type { Watcher } from '../../host.ts';
import { findAccounts } from '../../lifecycle/accounts.ts';
import { repositoryOf } from '../../repository.ts';

export async function trials(step: StepContext): Promise<void> {
  const { context, signal } = step;
  const { journal } = context;
  const experiment = experimentIn(journal.state);
  const candidate = candidateOf(experiment, journal.state.experiment);
  if (!candidate) throw new Error('There is nothing to try.');
  const variants = { baseline: experiment.baseline, candidate };
  const errors: unknown[] = [];
  await pLimit(experiment.concurrency).map(trialsLeft(experiment, journal.state.experiment.trials), async (slot) => {
    const pointless = journal.state.experiment.trials.some(
      (done) => done.result === 'halted' || (done.result === 'void' && done.case === slot.case),
    );
    const spent = overBudget(journal.state, { kind: 'trials' }) !== undefined;
    try {
      if (pointless || spent || signal.aborted || errors.length > 0 || (await isOverDailyBudget(context, 'call')))
        return;
      const trial = await replay(step, experiment, slot, variants[slot.arm]);
      if (trial) journal.emit({ type: 'trial-ended', trial });
    } catch (error) {
      errors.push(error);
    }
  });
  if (errors.length > 0) throw errors[0];
}

/** A sandbox also hides the repository that the case came from. */
function trialSandbox({ sandbox }: Goal, wanted: boolean, { gitDir }: Repository): Goal['sandbox'] {
  const settings = sandbox ?? (wanted ? DEFAULT_SANDBOX : undefined);
  const source = path.basename(gitDir) === '.git' ? path.dirname(gitDir) : gitDir;
  return settings && { ...settings, hide: [...settings.hide, source] };
}

async function replay(
  step: StepContext,
  experiment: Experiment,
  slot: TrialSlot,
  variant: Variant,
): Promise<Trial | undefined> {
  const { context } = step;
  const entries = await context.store.entries(slot.case);
  const first = fold(entries.slice(0, 1));
  const { goal, order } = buildReplay(first, fold(entries), variant);
  const home = trialHome(context, slot);
  const gitDir = path.join(home, 'git');
  const env = { ...withoutFleet(context.repository.env), PAWL_HOME: home };
  const untried = (result: Trial['result'], { message }: Error): Trial => ({
    ...slot,
    result,
    reason: oneLine(message, 300),
    turns: 0,
    usage: { tokens: null, costUsd: null },
  });
  let accounts: CreatedEvent['accounts'];
  let source: Repository;
  await removeTree(home);
  try {
    const spec = { goal, assignment: order };
    accounts = await findAccounts(goal, env, isLoopRun(spec) ? listedNames(spec) : undefined);
    source = await repositoryOf(context.host, first, [first.spec.origin.base], env);
    await createIsolatedRepository(source, first.spec.origin.base, gitDir);
  } catch (error) {
    if (error instanceof InputError) return untried('halted', error);
    if (error instanceof OutsideError && !isDiskFull(error)) return untried('void', error);
    throw error;
  }
  // The user's consent to run unconfined is not in the trial's own store, so the goal carries it.
  const unconfined = goal.unconfined || (await context.confiner()).unconfined !== undefined;
  const creation = {
    order,
    accounts,
    judges: first.spec.checkScripts,
    origin: { ...first.spec.origin, firstRun: undefined, checkout: source.checkout, gitDir },
    goal: {
      ...goal,
      outerHome: context.store.home,
      unconfined,
      sandbox: trialSandbox(goal, experiment.sandbox, source),
    },
  };
  const host = { store: await Store.open(home), env };
  try {
    const state = await createRun(
      host,
      (id) => ({ ...creation, branch: branchName(id, goal.text) }),
      (journal, driver) => context.drive(host, journal, driver, trialWatcher(step, slot)),
    );
    const trial = trialResult(slot, state);
    return trial && { ...trial, home };
  } finally {
    await host.store.close();
    for (const root of poolRoots(host.store.home)) await removeTree(root);
  }
}

function trialWatcher({ context: { journal, watcher }, signal }: StepContext, slot: TrialSlot): Watcher {
  const name = trialName(slot);
  return {
    signal,
    onActivity: watcher.onActivity && ((text): void => watcher.onActivity?.(`${name}: ${text}`)),
    onEvent(entry): void {
      if (entry.type === 'spent') journal.emit({ type: 'spent', spend: entry.spend, model: entry.model, child: name });
    },
  };
}

export function trialHome({ folder }: RunContext, slot: TrialSlot): string {
  return path.join(folder, 'trials', `${slot.case}-${slot.round}-${slot.arm}`);
}

/** The trial's name in the experiment's journal. */
export function trialName(slot: TrialSlot): string {
  return `${slot.case} ${slot.arm} ${slot.round}`;
}
