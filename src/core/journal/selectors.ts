// Small questions about a run's state that many rules ask.

import type { ScoreContext } from '../checks/check-score.ts';
import type { CheckResult } from '../checks/result.ts';
import { testKind } from '../protect/patterns.ts';
import type { Action } from './action.ts';
import { isEditingRole } from './agent.ts';
import type { Checkpoint } from './checkpoint.ts';
import type { Ending } from './ending.ts';
import type { TreeFacts } from './facts.ts';
import type { CallRecord, RunState } from './state.ts';
import type { Step } from './steps.ts';

/** Undefined while the run is queued or running. */
export function endingOf({ status }: RunState): Ending | undefined {
  return 'ending' in status ? status.ending : undefined;
}

/** The step that has started and not yet ended. */
export function openStep({ status }: RunState): Step | undefined {
  return 'ending' in status ? undefined : status.open?.step;
}

export function isQueued({ status }: RunState): boolean {
  return status.kind === 'queued';
}

/** Whether a worker has interrupted the open step, to be taken again later. */
export function isHalted({ status }: RunState): boolean {
  return !('ending' in status) && status.open?.halted === true;
}

/** True from `pawl takeover` until the person's edits are in a checkpoint. */
export function isHeldByPerson({ work }: RunState): boolean {
  return work.unsaved === 'person';
}

/** The state with the working time that has passed since the last event. */
export function atWorkedMs(state: RunState, workedMs: number): RunState {
  return { ...state, time: { ...state.time, workedMs } };
}

/** The checkpoint that the worktree is at. */
export function headOf(state: RunState): Checkpoint {
  return state.work.checkpoints.at(-1) as Checkpoint;
}

export function bestOf(state: RunState): Checkpoint {
  return state.work.checkpoints[state.work.best] as Checkpoint;
}

/** The latest checkpoint, if it holds work that has not been checked. */
export function uncheckedWork(state: RunState): Checkpoint | undefined {
  const head = headOf(state);
  return !head.judgement && !head.by && head.touched.length > 0 ? head : undefined;
}

/** A person's edits from a takeover, until the proof has ranked them. */
export function unrankedEdits(state: RunState): Checkpoint | undefined {
  const head = headOf(state);
  return !head.judgement && head.by === 'person' && head.touched.length > 0 ? head : undefined;
}

/** Whether the run must stop now. One that is stopped during a takeover first checks the person's edits. */
export function mustStop(state: RunState): boolean {
  const { stop } = state.steering;
  return stop !== undefined && !(stop.afterChecks && unrankedEdits(state));
}

export function factsOf(state: RunState, { tree }: { tree: string }): TreeFacts {
  return state.work.facts[tree] ?? {};
}

/** Results from a clean checkout are preferred to those from the agent's worktree. */
export function resultsOf(state: RunState, snapshot: { tree: string }): CheckResult[] | undefined {
  const facts = factsOf(state, snapshot);
  return facts.clean ?? facts.worktree;
}

export function scoreContextOf(state: RunState, checkpoint: Checkpoint): ScoreContext {
  return {
    goal: state.spec.goal,
    start: state.work.baseline ?? [],
    best: resultsOf(state, bestOf(state)) ?? [],
    facts: state.work.facts,
    baseTree: state.spec.origin.tree,
    tree: checkpoint.tree,
    bestCheckpoint: bestOf(state),
    changes: checkpoint.changes,
    touchesTests: checkpoint.changes.some(({ path }) => testKind(path) !== undefined),
  };
}

/** The last call of the builder or the repairer. */
export function lastTurnCall(state: RunState): CallRecord | undefined {
  return state.agents.calls.findLast(({ role }) => isEditingRole(role));
}

/** The calls since `attemptStart`: since a person gave the run a new try, or it moved up a ladder. */
export function callsOfAttempt(state: RunState): CallRecord[] {
  return state.agents.calls.slice(state.steering.attemptStart.call);
}

/** The question of an agent that is blocked, until a person has seen it. */
export function openQuestion(state: RunState): string | undefined {
  return callsOfAttempt(state).at(-1)?.blocked;
}

/**
 * Each checkpoint is one commit on top of this one. That is the base, except after a pull request's rebase, whose base may
 * hold conflicts, and after a plan's features, which keep their own commits unless those may hold a secret.
 */
export function parentCommitOf(state: RunState): string {
  const { checkpoints, best } = state.work;
  const features = checkpoints.findLast(({ by }, at) => by === 'features' && at <= best);
  if (features && !factsOf(state, features).secrets?.length) return features.commit;
  return state.spec.assignment?.rebase?.onto ?? state.spec.origin.base;
}

/** The id of the run that a person or a loop started: this run, or the top one that it is part of. */
export function firstRunOf(state: RunState): string {
  return state.spec.origin.firstRun ?? state.spec.parent?.run ?? state.id;
}

export function greenAtStart(state: RunState): boolean {
  return state.work.checkpoints[0]?.judgement?.green ?? false;
}

/** The action that has pushed the run's work. */
export function pushedAction({ delivery }: RunState): Action | undefined {
  return delivery.actionPlan?.actions.find(({ status, commit }) => status === 'done' && commit);
}

/** Whether the agent of a person's conversation has the turn. */
export function awaitsWork({ status }: RunState): boolean {
  return status.kind === 'awaiting-work';
}
