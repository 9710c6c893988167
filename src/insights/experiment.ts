// The run that an eval or a tuning is.
import path from 'node:path';
import { DEFAULT_BUDGET } from '../config/resolve.ts';
import type { Layer } from '../config/schema.ts';
import { ARMS, type Experiment } from '../core/experiments/experiment.ts';
import { replayOf } from '../core/experiments/replay.ts';
import { DAY_MS } from '../core/insights/periods.ts';
import type { TuneOrder } from '../core/loops/loop.ts';
import { requireSandbox } from '../process/sandbox/sandbox.ts';
import { accountsOf, type Draft, draftRun } from '../runs/draft.ts';
import type { Host } from '../runs/host.ts';
import { readRun } from '../runs/read.ts';
import type { Place } from '../workspace/checkout.ts';
import { blankRepository } from '../workspace/isolated.ts';

const UNCONFINED =
  'The repository of a trial ends at its base commit, but an agent that is not confined could still read your checkout. --sandbox hides it.';

/** What every trial would be refused for is said now. `keys` give the experiment's own text, budget and proposer. */
export async function draftExperiment(
  host: Host,
  { checkout }: Place,
  { text, agent, budget, sandbox, turnTimeout, idleTimeout, onLimit, maxWait }: Layer,
  { repeats = 3, concurrency = 2 }: TuneOrder,
  planned: Pick<Experiment, 'cases' | 'baseline' | 'candidate' | 'tuning'>,
): Promise<Draft> {
  const { store, env } = host;
  const experiment: Experiment = { ...planned, repeats, concurrency, sandbox: Boolean(sandbox) };
  const states = await Promise.all(planned.cases.map(async (id) => (await readRun(host, id)).state));
  const goals = states.flatMap((state) =>
    ARMS.map((arm) => replayOf(state, state, experiment[arm] ?? planned.baseline).goal),
  );
  const accounts = Object.assign({}, ...(await Promise.all(goals.map((goal) => accountsOf(goal, env)))));
  if (goals.some((goal) => goal.sandbox)) await requireSandbox(env);

  const gitDir = path.join(store.home, 'blank.git');
  const keys: Layer = {
    ...{ text, sandbox, turnTimeout, idleTimeout, onLimit, maxWait, verifier: ['none'], lessons: false },
    ...{
      agent: agent ?? goals[0]?.ladders?.build?.slice(-1) ?? [goals[0]?.agent ?? ''],
      budget: { time: DAY_MS, ...budget },
    },
  };
  const base = await blankRepository(gitDir, checkout, env);
  const draft = await draftRun({ checkout, gitDir, folder: '' }, env, { keys, holdoutFiles: [] }, { base });
  const all: Draft['accounts'] = { ...accounts, ...draft.accounts };
  // A subscription that pays for the proposer says nothing of who pays for the trials.
  const costUsd =
    draft.goal.budget.costUsd ??
    (Object.values(all).every(({ payer }) => payer === 'subscription') ? null : DEFAULT_BUDGET.costUsd);
  return {
    ...{ ...draft, accounts: all, goal: { ...draft.goal, budget: { ...draft.goal.budget, costUsd } } },
    order: { job: 'report', level: 'report', items: [], permits: [], brief: draft.goal.text, env: [], experiment },
    warnings: sandbox || goals.every((goal) => goal.sandbox) ? [] : [UNCONFINED],
  };
}
