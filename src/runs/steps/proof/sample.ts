// Samples the metrics of one version of the code, or of two in turns, for as long as the rules ask for more.

import { assess } from '../../../core/checks/assessment.ts';
import { type CheckResult, resultFor } from '../../../core/checks/result.ts';
import type { Checkpoint, Snapshot } from '../../../core/journal/checkpoint.ts';
import type { Sample } from '../../../core/journal/facts.ts';
import { factsOf, headOf, resultsOf, scoreContextOf } from '../../../core/journal/selectors.ts';
import type { RunState } from '../../../core/journal/state.ts';
import type { Step } from '../../../core/journal/steps.ts';
import { parseBuiltIn, parseSourceMeasure } from '../../../core/metrics/built-in.ts';
import { sampleOf } from '../../../core/metrics/samples.ts';
import { isBeforeFirst, sampledChecks, sampledSnapshot, samplingNeed } from '../../../core/metrics/sampling.ts';
import { type PreparedWorktree, type StepContext, warn } from '../../context.ts';
import { runGoalCheck } from '../../exec/goal-check.ts';
import { inCleanCheckout } from '../../exec/worktrees.ts';
import { checkWithServices } from '../../services/use.ts';

type SampleStep = Extract<Step, { kind: 'sample' }>;
type Sampler = () => Promise<Sample>;

export function sample(step: StepContext, wanted: SampleStep): Promise<void> {
  return wanted.against === undefined ? sampleAlone(step, wanted) : sampleInTurns(step, wanted, wanted.against);
}

async function sampleAlone(step: StepContext, wanted: SampleStep): Promise<void> {
  const { journal } = step.context;
  const { state } = journal;
  const { tree } = wanted;
  if (!factsOf(state, wanted).samples) {
    const first = sampleOf(scoreContextOf(state, headOf(state)), resultsOf(state, wanted) ?? []);
    journal.emit({ type: 'sampled', tree, sample: first });
  }
  const checkpoint = checkpointAt(state, tree);
  await withSampler(step, checkpoint, checkpoint, async (take) => {
    while (isStillWanted(journal.state, wanted)) journal.emit({ type: 'sampled', tree, sample: await take() });
  });
}

async function sampleInTurns(step: StepContext, wanted: SampleStep, against: string): Promise<void> {
  const { journal } = step.context;
  const { tree } = wanted;
  const scoring = scoreContextOf(journal.state, headOf(journal.state));
  const change = checkpointAt(journal.state, tree);
  const earlier = checkpointAt(journal.state, against);
  await withSampler(step, change, sampledSnapshot(scoring, change), (takeAfter) =>
    withSampler(step, earlier, sampledSnapshot(scoring, earlier), async (takeBefore) => {
      while (isStillWanted(journal.state, wanted)) {
        const pair = isBeforeFirst(factsOf(journal.state, wanted), against)
          ? { before: await takeBefore(), after: await takeAfter() }
          : { after: await takeAfter(), before: await takeBefore() };
        journal.emit({ type: 'sampled-pair', tree, against, pair });
      }
    }),
  );
}

function checkpointAt(state: RunState, tree: string): Checkpoint {
  return state.work.checkpoints.findLast((checkpoint) => checkpoint.tree === tree) as Checkpoint;
}

function isStillWanted(state: RunState, { tree, against }: SampleStep): boolean {
  const head = headOf(state);
  const scoring = scoreContextOf(state, head);
  const results = resultsOf(state, head) ?? [];
  const need = samplingNeed(scoring, results, assess(scoring, results).checksPass);
  return need?.tree === tree && need.against === against;
}

/** If no checkout can be made, the samples have no values, which ends the sampling. */
async function withSampler(
  step: StepContext,
  checkpoint: Checkpoint,
  snapshot: Snapshot,
  work: (take: Sampler) => Promise<void>,
): Promise<void> {
  const outcome = await inCleanCheckout(step, snapshot, 'samples', (prepared) =>
    work(samplerIn(step, prepared, checkpoint)),
  );
  if (!('failure' in outcome)) return;
  warn(step.context, `The metrics could not be sampled. ${outcome.failure}`);
  await work(async () => ({}));
}

function samplerIn(step: StepContext, prepared: PreparedWorktree, checkpoint: Checkpoint): Sampler {
  const { state } = step.context.journal;
  const head = headOf(state);
  const scoring = scoreContextOf(state, head);
  const known = resultsOf(state, checkpoint) ?? [];
  const checks = sampledChecks(scoring, known);
  const log = head.cause === 'start' ? 'baseline-samples' : `turn-${head.turn}-samples`;

  const run = async (indexes: readonly number[]): Promise<Sample> => {
    const results = await checkWithServices(step, prepared, log, async () => {
      const all: CheckResult[] = [];
      for (const index of indexes) all.push(await runGoalCheck(step, prepared, { state, index, log, shared: true }));
      return all;
    });
    // A check that ends differently than before has not done the same work.
    return sampleOf(
      scoring,
      results.filter(({ check, exit }) => exit === resultFor(known, check)?.exit),
    );
  };
  let isWarm = false;
  return async (): Promise<Sample> => {
    if (isWarm) return run(checks);
    isWarm = true;
    const first = await run(checks);
    const expected = sampleOf(
      scoring,
      known.filter(({ check }) => checks.includes(check)),
    );
    const lacksValue = Object.keys(expected).some((name) => !Object.hasOwn(first, name) && !parseSourceMeasure(name));
    // An earlier check may build what the benchmark runs.
    if (lacksValue) await run(known.map(({ check }) => check).filter((check) => check < Math.max(...checks)));
    // The first run in a checkout fills caches, which is no part of a check's usual duration.
    return lacksValue || Object.keys(first).some((name) => parseBuiltIn(name)?.kind === 'duration')
      ? run(checks)
      : first;
  };
}
