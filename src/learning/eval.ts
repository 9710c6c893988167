// Prepares the run of an eval or a tuning.

import { DEFAULT_BUDGET } from '../config/goal/resolve.ts';
import { listAgentSpecs } from '../config/goal/roles.ts';
import type { Layer } from '../config/goal/schema.ts';
import type { Experiment } from '../core/journal/experiment.ts';
import { DAY_MS } from '../core/learning/insights/periods.ts';
import type { ExperimentOptions } from '../core/loops/loop.ts';
import { buildReplay } from '../core/run/kinds/experiment/replay.ts';
import { experimentWarnings } from '../core/run/kinds/experiment/warnings.ts';
import { chooseConfiner } from '../runs/exec/confinement/machine.ts';
import type { Host } from '../runs/host.ts';
import { findAccounts } from '../runs/lifecycle/accounts.ts';
import { type PreparedRun, prepareRun } from '../runs/lifecycle/prepare-run.ts';
import { readRun } from '../runs/queries/runs.ts';
import type { CheckoutLocation } from '../workspace/git/checkout.ts';
import { blankRepository } from '../workspace/worktrees/isolated.ts';

export const DEFAULT_REPEATS = 3;

/**
 * Throws now for anything that would make every trial fail to start. The keys give the experiment's own text, budget
 * and proposer.
 */
export async function prepareEval(
  host: Host,
  place: CheckoutLocation,
  { text, agent, budget, unconfined, sandbox, turnTimeout, idleTimeout, onLimit, maxWait }: Layer,
  { repeats = DEFAULT_REPEATS, concurrency = 2 }: ExperimentOptions,
  planned: Pick<Experiment, 'cases' | 'baseline' | 'candidate' | 'tuning'>,
): Promise<PreparedRun> {
  const { store, env } = host;
  const experiment: Experiment = { ...planned, repeats, concurrency, sandbox: Boolean(sandbox) };
  const states = await Promise.all(planned.cases.map(async (id) => (await readRun(host, id)).state));
  const { baseline, candidate, tuning } = planned;
  // A proposer may choose any of the agents that a person has named.
  const other = candidate ?? { ...baseline, ...(tuning?.agents.length && { agent: tuning.agents }) };
  const replays = states.flatMap((state) =>
    [baseline, other].map((variant) => buildReplay(state, state, variant).goal),
  );
  const accounts = Object.assign({}, ...(await Promise.all(replays.map((each) => findAccounts(each, env)))));
  for (const each of replays)
    await chooseConfiner({ ...each, unconfined: unconfined || each.unconfined }, listAgentSpecs(each), env);

  const keys: Layer = {
    unconfined,
    text,
    sandbox,
    turnTimeout,
    idleTimeout,
    onLimit,
    maxWait,
    verifier: ['none'],
    lessons: false,
    agent: agent ?? replays[0]?.ladders?.build?.slice(-1) ?? [replays[0]?.agent ?? ''],
    budget: { time: DAY_MS, ...budget },
  };
  const { repository, base } = await blankRepository(store.home, place.checkout, env);
  const prepared = await prepareRun(
    { ...place, gitDir: repository.gitDir, folder: '' },
    env,
    { keys, holdoutFiles: [] },
    { base },
  );
  const all: PreparedRun['accounts'] = { ...accounts, ...prepared.accounts };
  // The trials may be paid by other accounts than the proposer, so the default cap applies unless all are
  // subscriptions.
  const subscribed = Object.values(all).every(({ payer }) => payer === 'subscription');
  const costUsd = prepared.goal.budget.costUsd ?? (subscribed ? null : DEFAULT_BUDGET.costUsd);
  const goal = { ...prepared.goal, budget: { ...prepared.goal.budget, costUsd } };
  return {
    ...prepared,
    accounts: all,
    goal,
    order: { job: 'report', level: 'report', items: [], permits: [], brief: prepared.goal.text, env: [], experiment },
    warnings: experimentWarnings(
      experiment,
      states.map(({ spec, agents }) => ({ goal: spec.goal, usage: agents.usage })),
      goal.budget,
    ),
  };
}
