// The steps that a run can take, and one table of what the rules need to know about each.

import type { Role } from './agent.ts';
import type { Snapshot } from './checkpoint.ts';
import type { Ending } from './ending.ts';

/** What a check step is for. All but `turn` run on a clean checkout. */
export type CheckPurpose = 'turn' | 'clean' | 'restored';

export type RewindCause = 'rollback' | 'restore' | 'unprotect';

/** A unit of work with effects outside the journal. `runs/steps/perform.ts` has the function that performs each. */
export type Step =
  | { kind: 'prepare' }
  | { kind: 'check'; purpose: CheckPurpose; snapshot: Snapshot }
  | { kind: 'diagnose' }
  | { kind: 'confirm' }
  | { kind: 'turn'; turn: number; role: 'build' | 'repair' }
  | { kind: 'checkpoint' }
  /** With `paths`, only those files are taken from `snapshot`. */
  | { kind: 'rewind'; cause: RewindCause; snapshot: Snapshot; paths?: string[] }
  | { kind: 'wait'; until: number }
  /** Samples the metrics of a checkpoint's tree: alone, or in turns with those of another. */
  | { kind: 'sample'; tree: string; against?: string }
  | { kind: 'holdouts' }
  | { kind: 'read-change' }
  | { kind: 'run-old-tests' }
  | { kind: 'undo-aids' }
  | { kind: 'try-new-tests' }
  | { kind: 'repeat-fixed' }
  | { kind: 'plant-faults' }
  | { kind: 'scan' }
  | { kind: 'verify' }
  | { kind: 'report' }
  | { kind: 'plan' }
  | { kind: 'feature'; key: string }
  | { kind: 'recheck'; snapshot: Snapshot }
  | { kind: 'candidates' }
  | { kind: 'judge' }
  | { kind: 'tune' }
  | { kind: 'trials' }
  /** Makes a child's work the run's own. */
  | { kind: 'adopt'; child: string; snapshot: Snapshot }
  /** With `resumed`, the action was started before, so pawl first looks whether it has happened. */
  | { kind: 'act'; key: string; resumed: boolean }
  /** Merges the work with a branch that has moved, for the action `key`. */
  | { kind: 'rebase'; key: string }
  /** Puts the rebased work in the worktree. */
  | { kind: 'bring-work' }
  /** Makes work from outside the latest checkpoint. */
  | { kind: 'take-work'; snapshot: Snapshot }
  /** Gives the worktrees back, and the turn to the conversation's agent. */
  | { kind: 'await-work' }
  | { kind: 'combine' }
  /** Checks the first `length` links of a landing's round together. */
  | { kind: 'try-combination'; length: number }
  | { kind: 'move-branch' }
  | { kind: 'send-back'; run: string }
  | { kind: 'deliver'; ending: Ending };

export interface StepTraits {
  /** What the board and the live view say while the step runs. */
  title: string;
  /**
   * How the time budget and a stop apply to the step.
   * - `budget`: it ends when the time is up.
   * - `early`: it ends sooner, to leave time for the checks and the proof.
   * - `grace`: it checks work that was paid for, and may take a few seconds longer.
   * - `paused`: it waits for a rate limit or a person, which is not working time. A stop ends it.
   * - `always-finishes`: it saves work or acts outside pawl, so nothing interrupts it.
   */
  deadline: 'budget' | 'early' | 'grace' | 'paused' | 'always-finishes';
  /** The role that it calls, or `subruns` if it spends through other runs. A turn names its own role. */
  calls?: Role | 'subruns';
  /** It runs in the agent's worktree, which must be prepared first. */
  needsWorktree?: true;
  /** It deals with a turn's work, and so belongs to that turn in a trace. */
  followsTurn?: true;
  /** A gate of the proof asks for it. */
  proof?: true;
}

export const STEPS: Record<Step['kind'], StepTraits> = {
  prepare: { title: 'Preparing a worktree', deadline: 'budget' },
  check: { title: 'Running the checks', deadline: 'grace', followsTurn: true },
  diagnose: { title: 'Finding out why the checks fail', deadline: 'budget', needsWorktree: true },
  confirm: { title: 'Asking', deadline: 'paused' },
  turn: { title: 'Working', deadline: 'early', calls: 'build', needsWorktree: true },
  checkpoint: { title: 'Saving the work', deadline: 'always-finishes', followsTurn: true },
  rewind: { title: 'Rolling back', deadline: 'always-finishes', needsWorktree: true, followsTurn: true },
  wait: { title: 'Waiting to try again', deadline: 'paused' },

  sample: { title: 'Sampling the metrics', deadline: 'grace', followsTurn: true, proof: true },
  holdouts: { title: 'Running the holdouts', deadline: 'grace', followsTurn: true, proof: true },
  'try-new-tests': { title: 'Trying the new tests', deadline: 'grace', followsTurn: true, proof: true },
  'read-change': { title: 'Reading the change', deadline: 'grace', followsTurn: true, proof: true },
  'run-old-tests': { title: 'Running the old tests', deadline: 'grace', followsTurn: true, proof: true },
  'undo-aids': {
    title: 'Checking without suppressions and helpers',
    deadline: 'grace',
    followsTurn: true,
    proof: true,
  },
  'repeat-fixed': { title: 'Repeating the fixed tests', deadline: 'grace', followsTurn: true, proof: true },
  'plant-faults': { title: 'Planting faults', deadline: 'grace', followsTurn: true, proof: true },
  scan: { title: 'Scanning for secrets', deadline: 'grace', followsTurn: true, proof: true },
  verify: { title: 'Verifying', deadline: 'budget', calls: 'verify', followsTurn: true, proof: true },
  recheck: { title: 'Checking the features', deadline: 'grace', proof: true },

  plan: { title: 'Planning', deadline: 'budget', calls: 'plan' },
  feature: { title: 'Building a feature', deadline: 'budget', calls: 'subruns' },
  candidates: { title: 'Candidates at work', deadline: 'budget', calls: 'subruns' },
  judge: { title: 'Judging', deadline: 'budget', calls: 'judge' },
  adopt: { title: 'Taking the work in', deadline: 'always-finishes' },

  report: { title: 'Writing the report', deadline: 'budget', calls: 'report', needsWorktree: true },
  tune: { title: 'Proposing a change', deadline: 'budget', calls: 'tune', needsWorktree: true },
  trials: { title: 'Replaying cases', deadline: 'budget', calls: 'subruns' },

  act: { title: 'Performing an action', deadline: 'always-finishes' },
  rebase: { title: 'Rebasing the work', deadline: 'always-finishes' },
  'bring-work': { title: 'Taking the work in', deadline: 'always-finishes', needsWorktree: true },
  'take-work': { title: 'Taking the work in', deadline: 'always-finishes' },
  'await-work': { title: 'Answering the conversation', deadline: 'always-finishes' },
  combine: { title: 'Combining the runs', deadline: 'budget' },
  'try-combination': { title: 'Checking the combination', deadline: 'budget' },
  'move-branch': { title: 'Moving the branch', deadline: 'always-finishes' },
  'send-back': { title: 'Waiting for a run’s agent', deadline: 'budget' },
  deliver: { title: 'Finishing', deadline: 'always-finishes' },
};

/** The role that a step calls itself, if any. */
export function roleOf(step: Step): Role | undefined {
  if (step.kind === 'turn') return step.role;
  const { calls } = STEPS[step.kind];
  return calls === 'subruns' ? undefined : calls;
}

/** Whether a step spends, by a call of its own or through subruns. */
export function callsAgent(step: Step | undefined): boolean {
  return step !== undefined && STEPS[step.kind].calls !== undefined;
}

export function needsWorktree(step: Step): boolean {
  return step.kind === 'check' ? step.purpose === 'turn' : STEPS[step.kind].needsWorktree === true;
}

export function isAbortable(step: Step): boolean {
  return STEPS[step.kind].deadline !== 'always-finishes';
}

export function isWaiting(step: Step | undefined): boolean {
  return step !== undefined && STEPS[step.kind].deadline === 'paused';
}

export function checkStep(purpose: CheckPurpose, { commit, tree }: Snapshot): Step {
  return { kind: 'check', purpose, snapshot: { commit, tree } };
}

export function rewindStep(cause: RewindCause, { commit, tree }: Snapshot, paths?: string[]): Step {
  return { kind: 'rewind', cause, snapshot: { commit, tree }, ...(paths && { paths }) };
}

export function endWith(ending: Ending): Step {
  return { kind: 'deliver', ending };
}
