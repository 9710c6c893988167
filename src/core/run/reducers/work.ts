import { isEditingRole } from '../../journal/agent.ts';
import type { Checkpoint, Ranking } from '../../journal/checkpoint.ts';
import { becomesBest } from '../../journal/checkpoint.ts';
import type { Plan } from '../../journal/child.ts';
import { EXIT_CODES } from '../../journal/ending.ts';
import type { TreeFacts } from '../../journal/facts.ts';
import { onlyJudges } from '../../journal/run-kind.ts';
import type { RunState, WorkState } from '../../journal/state.ts';
import type { Reducer } from './reducer.ts';
import { union } from './reducer.ts';
import { withoutBaseline, withoutProof, workAfterApproval, workAfterResume, workAfterUnprotect } from './resume.ts';

type WorkEvent =
  | 'warned'
  | 'prepared'
  | 'lease-lost'
  | 'setup-failed'
  | 'planned'
  | 'call-started'
  | 'handed-over'
  | 'submitted'
  | 'awaiting-work'
  | 'ended'
  | 'checkpointed'
  | 'judged'
  | 'diagnosed'
  | 'setup-found'
  | 'confirmed'
  | 'checked'
  | 'inherited'
  | 'facts-taken'
  | 'features-checked'
  | 'features-taken'
  | 'sampled'
  | 'sampled-pair'
  | 'holdouts-ran'
  | 'new-tests-tried'
  | 'scanned'
  | 'verified'
  | 'resumed'
  | 'approved';

export const WORK_REDUCER: Reducer<WorkState, WorkEvent> = {
  warned: ({ warnings }, { text }) => ({ warnings: union(warnings, [text]) }),

  prepared: (_, { lease }) => ({ lease }),
  'lease-lost': () => ({ lease: undefined, unsaved: undefined }),
  'setup-failed': (_, { reason }) => ({ setupFailure: reason }),
  planned: (work, { plan }) => awaitingStartUp(work, plan),
  'call-started': (_, { role }) => ({ unsaved: isEditingRole(role) ? 'agent' : undefined }),
  'handed-over': () => ({ unsaved: 'person' }),
  submitted: ({ checkpoints }, { work }) => ({ submitted: work, unsaved: undefined, best: lastBest(checkpoints) }),
  'awaiting-work': (_work, _event, state) => ({ lease: undefined, ...showingLatest(state) }),
  ended: ({ checkpoints }, { ending }, state) => ({
    lease: undefined,
    ...showingLatest(state),
    ...(EXIT_CODES[ending.outcome] === 0 && { finishedAt: checkpoints.length }),
  }),

  checkpointed: (work, { checkpoint }, state) => ({
    checkpoints: [...work.checkpoints, checkpoint],
    unsaved: undefined,
    // Work that was not saved yet is newer than the turn that would come back.
    unprotected: undefined,
    submitted: undefined,
    // However the rebased work ranks, the run must not roll back to a base without it.
    ...(checkpoint.by === 'rebase' && { best: work.checkpoints.length }),
    // Passed features are the best work from here on, even if the run ends before its own checks have run on them.
    ...(checkpoint.by === 'features' && {
      best: work.checkpoints.length,
      ...awaitingStartUp(work, state.subruns.plan),
    }),
  }),
  judged: (work, { judgement }) => ({ ...withHead(work, { judgement }), best: bestAfter(work, judgement) }),
  diagnosed: ({ causesTold = [], warnings }, { blame }) => {
    if (!blame) return { diagnosed: true };
    if (causesTold.includes(blame.key)) return { diagnosed: true, warnings: union(warnings, [blame.reason]) };
    const setupFailure = `${blame.reason}\nIf the goal is to change that, resume the run as it is.`;
    return { diagnosed: true, causesTold: [...causesTold, blame.key], setupFailure };
  },
  'setup-found': ({ lease }, _, state) => ({
    ...withoutBaseline(state),
    lease: lease && { ...lease, stale: true },
  }),
  confirmed: (work, { knownRed }) => ({
    confirmed: true,
    ...(knownRed.length > 0 && withHead(work, { judgement: undefined })),
  }),

  checked: (work, { purpose, tree, results, leftovers }) => {
    const found = purpose === 'turn' ? { worktree: results, clean: undefined } : { clean: results };
    const flaky = results.flatMap((result) => result.flaky);
    return {
      ...withFacts(work, tree, { ...found, stale: false }),
      baseline: work.baseline ?? results,
      leftovers: union(work.leftovers, leftovers),
      flaky: union(work.flaky, flaky),
      checkRuns: results.reduce((sum, { runs }) => sum + runs, work.checkRuns),
    };
  },
  inherited: (work, { leftovers }) => ({ leftovers: union(work.leftovers, leftovers) }),
  'facts-taken': (work, { tree, facts }) => ({
    ...withFacts(work, tree, facts),
    flaky: union(work.flaky, [...(facts.repeats?.passOnBase ?? []), ...(facts.repeats?.failAgain ?? [])]),
  }),
  'features-checked': (work, { tree, results }) => withFacts(work, tree, { featuresClean: results }),
  'features-taken': (work, { tree, results }) => withFacts(work, tree, { featuresSeen: results }),
  sampled: (work, { tree, sample }) =>
    withFacts(work, tree, { samples: [...(work.facts[tree]?.samples ?? []), sample] }),
  'sampled-pair': (work, { tree, against, pair }) => {
    const { pairs } = work.facts[tree] ?? {};
    return withFacts(work, tree, { pairs: { ...pairs, [against]: [...(pairs?.[against] ?? []), pair] } });
  },
  'holdouts-ran': (work, { tree, failed }) => withFacts(work, tree, { failedHoldouts: failed }),
  'new-tests-tried': (work, { tree, failOnBase }) => withFacts(work, tree, { failOnBase }),
  scanned: (work, { tree, secrets }) => withFacts(work, tree, { secrets }),
  verified: (work, { tree, verdict }) =>
    withFacts(work, tree, verdict ? { verdict } : { silences: (work.facts[tree]?.silences ?? 0) + 1 }),

  resumed: (_, event, state) => {
    const work = { ...state.work, setupFailure: undefined, ...workAfterResume(state, event) };
    const revised = event.revises ? withoutProof(work) : work;
    return { ...revised, ...workAfterUnprotect(revised, event.unprotect ?? []) };
  },
  approved: (_, { commit }, state) => workAfterApproval(state, commit),
};

/** The index of the best checkpoint, once the latest one has this ranking. */
function bestAfter({ checkpoints, best }: WorkState, ranking: Ranking): number {
  const head = checkpoints.length - 1;
  if (ranking.refusal && best === head) return lastBest(checkpoints);
  return becomesBest(ranking) ? head : best;
}

function lastBest(checkpoints: readonly Checkpoint[]): number {
  const index = checkpoints.findLastIndex(({ judgement }) => becomesBest(judgement));
  return Math.max(0, index);
}

/** A run that only judges has no choice among its checkpoints. Its result is about the latest, however that ranks. */
function showingLatest({ spec, work }: RunState): Partial<WorkState> {
  return onlyJudges(spec) ? { best: work.checkpoints.length - 1 } : {};
}

/** A worktree that was made before the plan's start-up script could run must be made again. */
function awaitingStartUp({ lease }: WorkState, plan: Plan | undefined): Partial<WorkState> {
  return lease && plan?.setup ? { lease: { ...lease, stale: true } } : {};
}

function withHead({ checkpoints }: WorkState, change: Partial<Checkpoint>): Partial<WorkState> {
  return { checkpoints: checkpoints.with(-1, { ...(checkpoints.at(-1) as Checkpoint), ...change }) };
}

function withFacts({ facts }: WorkState, tree: string, change: TreeFacts): Partial<WorkState> {
  return { facts: { ...facts, [tree]: { ...facts[tree], ...change } } };
}
