// A rebase gives a run a new base, and so replaces several parts of its state at once.

import type { Check, Goal } from '../../goal/goal.ts';
import { startCheckpoint } from '../../journal/checkpoint.ts';
import type { Verdict } from '../../journal/facts.ts';
import type { Rebase } from '../../journal/rebase.ts';
import { bestOf, endingOf, factsOf } from '../../journal/selectors.ts';
import type { CallRecord, RebaseState, RunState, WorkState } from '../../journal/state.ts';
import { keepsRebaseOpen } from '../../landing/rebase.ts';
import { checksToLand, joinChecks } from '../../landing/suites.ts';
import { withSearchEnded } from '../../metrics/open-ended.ts';
import { literalGlob } from '../../shared/globs.ts';
import { joinCheckScripts } from '../subruns/passed-features.ts';
import type { Reducer } from './reducer.ts';
import { union } from './reducer.ts';

type RebaseEvent = 'approved' | 'resumed' | 'ended';

export const REBASE_REDUCER: Reducer<RebaseState, RebaseEvent> = {
  approved: () => ({ count: 0 }),
  resumed: () => ({ count: 0 }),
  ended: ({ current }, { ending }) => ({
    current: keepsRebaseOpen(ending) ? current : undefined,
    returnsTo: undefined,
  }),
};

/** The run starts over on the new base. Its spend and its notes stay. */
export function beginRebase(state: RunState, rebase: Rebase): RunState {
  const { spec, work, subruns, delivery, agents } = state;
  const { verdict, waived } = factsOf(state, bestOf(state));
  const { onto, by, packagesTree, others } = rebase;
  const before = { spec, work, subruns, delivery, calls: agents.calls, ending: endingOf(state) };
  return {
    ...state,
    status: 'ending' in state.status ? { kind: 'running' } : state.status,
    spec: {
      ...spec,
      goal: goalAfterRebase(state, rebase),
      checkScripts: joinCheckScripts(joinCheckScripts(spec.checkScripts, subruns.featureScripts), others?.checkScripts),
      origin: {
        ...spec.origin,
        base: onto.commit,
        tree: onto.tree,
        uncommitted: false,
        packagesTree,
        fixes: undefined,
      },
    },
    work: {
      ...work,
      lease: work.lease && { ...work.lease, stale: true },
      baseline: undefined,
      diagnosed: true,
      checkpoints: [startCheckpoint(onto)],
      best: 0,
      finishedAt: undefined,
      // What the verifier and a person have accepted holds for as long as the patch is the same.
      facts:
        rebase.conflicts.length > 0 ? {} : { [rebase.work.tree]: { waived, verdict: ifStillValid(state, verdict) } },
    },
    agents: { ...agents, calls: agents.calls.map(withoutCheckpoint) },
    steering: {
      ...state.steering,
      notesGiven: state.steering.notes.length,
      attemptStart: { checkpoint: 0, call: agents.calls.length },
    },
    subruns: subruns.choice ? { ...subruns, retryFrom: subruns.children.length } : subruns,
    delivery: by === 'action' ? { ...delivery, actionPlan: undefined } : delivery,
    rebase: {
      current: { ...rebase, before },
      count: state.rebase.count + 1,
      formerCommits: union(state.rebase.formerCommits, commitsIn(work)),
    },
  };
}

/** The run gets back the work that it had. An action that asked for the rebase does not ask again. */
export function dropRebase(state: RunState, reason: string): RunState {
  const { current, formerCommits } = state.rebase;
  const { before = { ...state, calls: state.agents.calls, ending: undefined } } = current ?? {};
  const { actionPlan } = before.delivery;
  const actions = actionPlan?.actions.map(({ needsRebase, ...action }) =>
    needsRebase ? { ...action, note: `${action.note} ${reason}` } : action,
  );
  const { lease, warnings, checkRuns } = state.work;
  const calls = [...before.calls, ...state.agents.calls.slice(before.calls.length).map(withoutCheckpoint)];
  return {
    ...state,
    spec: { ...before.spec, goal: { ...before.spec.goal, budget: state.spec.goal.budget } },
    work: { ...before.work, lease: lease && { ...lease, stale: true }, warnings, checkRuns },
    agents: { ...state.agents, calls },
    steering: {
      ...state.steering,
      notePending: false,
      notesGiven: state.steering.notes.length,
      attemptStart: { checkpoint: before.work.checkpoints.length, call: calls.length },
    },
    subruns: before.subruns,
    delivery: { ...before.delivery, actionPlan: actionPlan && { ...actionPlan, actions: actions ?? [] } },
    rebase: {
      count: state.rebase.count,
      returnsTo: before.ending,
      whyDropped: reason,
      formerCommits: union(formerCommits, commitsIn(state.work)),
    },
  };
}

function goalAfterRebase(state: RunState, { others, conflicts }: Rebase): Goal {
  const goal = withSearchEnded(state.spec.goal);
  // A file that the branch has renamed may be outside the scope under its new name.
  const conflicting = conflicts.map(({ path }) => literalGlob(path));
  return {
    ...goal,
    checks: joinChecks([
      checksToLand(state),
      (others?.checks ?? []).map((check): Check => ({ ...check, borrowed: true })),
    ]),
    knownRed: union(goal.knownRed, others?.knownRed ?? []),
    allow: goal.allow.length > 0 ? union(goal.allow, conflicting) : [],
  };
}

/** A ruling on a line is lost when the line moves, so the verifier is then asked again. */
function ifStillValid(state: RunState, verdict: Verdict | undefined): Verdict | undefined {
  const { concerns = [] } = bestOf(state).judgement ?? {};
  return concerns.some(({ test, line }) => test === undefined && line !== undefined) ? undefined : verdict;
}

function withoutCheckpoint(call: CallRecord): CallRecord {
  return { ...call, checkpoint: undefined, checkpointsBefore: 0 };
}

function commitsIn({ checkpoints }: WorkState): string[] {
  return checkpoints.slice(1).map(({ commit }) => commit);
}
