// The steps of a plan and of a fan-out.

import { setMaxListeners } from 'node:events';
import { unrunnable } from '../../core/checks/result.ts';
import { answerCounts } from '../../core/journal/agent.ts';
import { factsOf, headOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import type { Step } from '../../core/journal/steps.ts';
import { candidateSpec, featureSpec } from '../../core/run/subruns/goals.ts';
import {
  byCommand,
  featureResults,
  featuresAsGoal,
  featuresBase,
  resultsAmong,
} from '../../core/run/subruns/passed-features.ts';
import { CHOICE_SCHEMA, passingCandidates, readChoice } from '../../core/run/subruns/pick-winner.ts';
import {
  featureKey,
  featuresOf,
  nextFeatureBase,
  PLAN_SCHEMA,
  readPlan,
  unadoptedFeature,
} from '../../core/run/subruns/plan.ts';
import { readTaskPlan } from '../../core/run/subruns/task-plan.ts';
import { readablePatch } from '../../workspace/git/objects.ts';
import type { StepContext } from '../context.ts';
import { resumeChild, startChild } from '../driver/children.ts';
import { type AgentRequest, invokeAgent, mayNotCall } from '../exec/agent-call.ts';
import { runSuite } from '../exec/suite.ts';
import { inCleanCheckout } from '../exec/worktrees.ts';
import { Journal } from '../journal.ts';
import { checkScriptsOfFeatures } from '../lifecycle/inspect-checks.ts';
import { judgePrompt } from '../prompts/pick-winner.ts';
import { featureBrief, planPrompt } from '../prompts/plan.ts';

export async function plan(step: StepContext): Promise<void> {
  const { context } = step;
  if (await mayNotCall(context, 'plan')) return;
  const { journal, mask } = context;
  const { state } = journal;
  const prompt: AgentRequest['prompt'] = ({ howToAnswer }) => planPrompt(state, howToAnswer);
  await askInCleanCheckout(step, { role: 'plan', answerSchema: PLAN_SCHEMA, prompt }, (answer) => {
    const masked = JSON.parse(JSON.stringify(answer ?? null), (_, value) =>
      typeof value === 'string' ? mask(value) : value,
    );
    const tasks = state.spec.goal.taskList?.tasks;
    const isSecondTry = state.subruns.planError !== undefined;
    const read = tasks ? readTaskPlan(tasks, masked, isSecondTry) : readPlan(masked);
    // If a person has written a plan meanwhile, theirs is kept.
    if (journal.state.subruns.plan) return;
    journal.emit('error' in read ? { type: 'plan-refused', fault: read.error } : { type: 'planned', plan: read });
  });
}

/**
 * Calls an agent in a throwaway checkout. `take` runs before the clean-up, so its event is stored with the call's end.
 */
async function askInCleanCheckout(
  step: StepContext,
  request: Omit<AgentRequest, 'turn'>,
  take: (answer: unknown) => void,
): Promise<void> {
  const { journal, mask } = step.context;
  const outcome = await inCleanCheckout(step, headOf(journal.state), 'verifier', async (prepared) => {
    const { end, answer } = await invokeAgent(step, prepared, { ...request, turn: 0 });
    if (answerCounts(end)) take(answer);
  });
  if ('failure' in outcome) journal.emit({ type: 'setup-failed', reason: mask(outcome.failure) });
}

export async function feature(step: StepContext, { key }: Extract<Step, { kind: 'feature' }>): Promise<void> {
  const { journal, repository, store } = step.context;
  const { state } = journal;
  const wanted = featuresOf(state).find((each) => featureKey(each) === key);
  if (!wanted) return;
  const { child } = wanted;
  // A feature's interrupted run continues, unless other features have passed since.
  const open = async (id: string): Promise<RunState> => (await Journal.open(store, id)).state;
  const lastPassed = state.subruns.children.findLastIndex(({ kind, result }) => kind === 'feature' && result?.passed);
  const earlier =
    child && !child.result && state.subruns.children.indexOf(child) > lastPassed ? await open(child.id) : undefined;
  if (earlier?.spec.origin.tree === nextFeatureBase(state).tree) {
    await resumeChild(step, earlier.id);
    return;
  }
  const spec = featureSpec(state, wanted, featureBrief(state, wanted));
  const { base, goal } = spec;
  const judges = await checkScriptsOfFeatures(repository, state, goal.checks, base.commit);
  const last = unadoptedFeature(state);
  const before = last && (await open(last.id));
  const results = resultsAmong(goal.checks, before ? featureResults(before, base) : factsOf(state, base).featuresSeen);
  const prepare = (started: Journal): void =>
    started.emit({ type: 'inherited', results, leftovers: before?.work.leftovers ?? [] });
  await startChild(step, spec, { judges, prepare });
}

/** Each candidate starts with the parent's baseline, so the checks do not run again for each. */
export async function candidates(step: StepContext): Promise<void> {
  const { state } = step.context.journal;
  const { baseline: results = [], leftovers } = state.work;
  const { origin } = state.spec;
  const prepare = (child: Journal): void => {
    child.emit({
      type: 'checked',
      purpose: 'turn',
      tree: origin.tree,
      leftovers,
      results: results.map((result) => ({ ...result, runs: 0 })),
    });
    child.emit({ type: 'confirmed', knownRed: [] });
  };
  setMaxListeners(0, step.signal);
  const runs = Array.from({ length: state.spec.goal.fanout ?? 0 }, (_, at) => {
    const known = state.subruns.children.find(({ kind, number }) => kind === 'candidate' && number === at + 1);
    if (known) return known.result ? undefined : resumeChild(step, known.id);
    return startChild(step, candidateSpec(state, at + 1), { prepare });
  });
  // An error in one candidate is thrown only when all have ended, so that none is left running.
  for (const outcome of await Promise.allSettled(runs)) if (outcome.status === 'rejected') throw outcome.reason;
}

export async function pickWinner(step: StepContext): Promise<void> {
  const { context } = step;
  if (await mayNotCall(context, 'judge')) return;
  const { journal, repository, mask } = context;
  const { state } = journal;
  const entries = await Promise.all(
    passingCandidates(state).map(async (child) => ({
      child,
      patch: await readablePatch(repository, state.spec.origin.tree, child.result.tree, ['--find-renames']),
    })),
  );
  const prompt: AgentRequest['prompt'] = ({ howToAnswer }) => judgePrompt(state, entries, howToAnswer);
  await askInCleanCheckout(step, { role: 'judge', answerSchema: CHOICE_SCHEMA, prompt }, (answer) => {
    const choice = readChoice(answer, state, mask);
    if (choice) journal.emit({ type: 'chosen', choice });
  });
}

/** Runs the checks of the features that have passed, on a clean checkout. */
export async function recheck(step: StepContext, { snapshot }: Extract<Step, { kind: 'recheck' }>): Promise<void> {
  const { journal, mask } = step.context;
  const { state } = journal;
  const view = featuresAsGoal(state, featuresBase(state) ?? headOf(state));
  const { checks } = view.spec.goal;
  const run = { view, log: `turn-${headOf(state).turn}-proof`, trusted: view.work.baseline ?? [] };
  const outcome = await inCleanCheckout(step, snapshot, 'features', (prepared) => runSuite(step, prepared, run));
  const results =
    'value' in outcome ? outcome.value : checks.map((_, check) => ({ ...unrunnable(mask(outcome.failure)), check }));
  journal.emit({ type: 'features-checked', tree: snapshot.tree, results: byCommand(checks, results) });
}
