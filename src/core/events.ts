import type { Account, CallEnd, Role, Spend } from './agent.ts';
import type { CheckResult } from './check-result.ts';
import type { Checkpoint, Judgement, Snapshot } from './checkpoint.ts';
import type { Budget, Goal, Origin } from './goal.ts';

export type Outcome =
  'met' | 'already-met' | 'stalled' | 'over-budget' | 'agent-failed' | 'check-broken' | 'needs-human' | 'stopped';

/** Something that only a person can settle. */
export interface Doubt {
  kind: 'tests' | 'verifier' | 'review' | 'secret' | 'judgement';
  text: string;
}

export interface Ending {
  outcome: Outcome;
  reason: string;
  /** The budget that ran out. */
  budget?: 'turns' | 'time' | 'tokens' | 'cost';
  /** What `pawl approve` would accept: this commit, despite these doubts. */
  approval?: { commit: string; doubts: Doubt[] };
}

export interface Verdict {
  verdict: 'approve' | 'reject';
  reasons: string[];
  /** Parts of the goal are not there at all, as opposed to there and faulty. */
  missing: boolean;
  constraints: { constraint: string; kept: boolean; why: string }[];
}

export interface Secret {
  path: string;
  line: number;
  rule: string;
}

/** What a check step is for. All but `turn` run on a clean checkout. */
export type CheckPurpose = 'turn' | 'clean' | 'restored';

/** A unit of work with outside effects. */
export type Step =
  | { kind: 'prepare' }
  | { kind: 'check'; purpose: CheckPurpose; snapshot: Snapshot }
  | { kind: 'confirm' }
  | { kind: 'turn'; turn: number; role: 'build' | 'repair' }
  | { kind: 'checkpoint' }
  | { kind: 'rewind'; cause: 'rollback' | 'restore'; snapshot: Snapshot }
  | { kind: 'wait'; until: number }
  | { kind: 'holdouts' }
  | { kind: 'try-new-tests' }
  | { kind: 'scan' }
  | { kind: 'verify' }
  | { kind: 'deliver'; ending: Ending };

/** A worktree that the run holds. */
export interface Lease {
  /** Its slot in the pool. */
  slot: string;
  /** Files that were copied in or made by set-up, and are no part of any change. */
  carried: string[];
}

export interface Created {
  type: 'created';
  id: string;
  goal: Goal;
  origin: Origin;
  branch: string;
  /** By agent spec. */
  accounts: Record<string, Account>;
  /** The scripts and make targets that the checks run as their judges. */
  judges: Judges;
}

export interface Judges {
  scripts: string[];
  makeTargets: string[];
}

export type RunEvent =
  | Created
  | { type: 'step-started'; step: Step }
  | { type: 'step-ended' }
  /** Keeps the working time of a long step, should pawl be killed in it. */
  | { type: 'tick' }
  | { type: 'warned'; text: string }
  | { type: 'prepared'; lease: Lease; packages: string[] }
  /** The worktree was gone after a crash. */
  | { type: 'lease-lost' }
  | { type: 'setup-failed'; reason: string }
  | { type: 'checked'; purpose: CheckPurpose; tree: string; results: CheckResult[]; leftovers: string[] }
  | { type: 'confirmed'; knownRed: string[] }
  | { type: 'call-started'; turn: number; role: Role; agent: string }
  | { type: 'spent'; spend: Spend; model?: string }
  | { type: 'call-ended'; end: CallEnd; summary?: string; blocked?: string }
  | { type: 'limited'; until: number; message: string }
  | { type: 'waited' }
  | { type: 'checkpointed'; checkpoint: Checkpoint }
  | { type: 'holdouts-ran'; tree: string; failed: number[] }
  | { type: 'new-tests-tried'; tree: string; failOnBase: string[] }
  | { type: 'scanned'; tree: string; secrets: Secret[] }
  | { type: 'verified'; tree: string; verdict: Verdict | null }
  | { type: 'judged'; judgement: Judgement }
  | { type: 'stop-requested'; reason: string }
  | { type: 'resumed'; budget: Partial<Budget>; note?: string }
  | { type: 'approved'; commit: string }
  | { type: 'rejected'; reason?: string }
  | { type: 'applied'; commit: string }
  | { type: 'ended'; ending: Ending; branch: string };

/** An event as the journal holds it. */
export type Entry = RunEvent & {
  /** Epoch milliseconds. */
  at: number;
  /** The run's working time so far. */
  workedMs: number;
};
