// How a run ends.

import type { Action } from './action.ts';
import type { ApprovalReason } from './approval-reason.ts';

export type Outcome =
  | 'met'
  | 'already-met'
  | 'reported'
  | 'failed'
  | 'stalled'
  | 'over-budget'
  | 'agent-failed'
  | 'check-broken'
  | 'needs-human'
  | 'stopped';

export interface Ending {
  outcome: Outcome;
  reason: string;
  /** The budget that ran out. */
  budget?: 'turns' | 'time' | 'agent-time' | 'tokens' | 'cost';
  approval?: Approval;
  cause?: EndingCause;
}

/** What `pawl approve` would accept: this commit and these actions. `doubts` says why they need approval. */
export interface Approval {
  commit: string;
  doubts: ApprovalReason[];
  actions?: Action[];
}

/**
 * Why a run ended, where the reason says nothing about its work.
 * - `shutdown`: pawl was shut down. `daily`: the daily budget ran out.
 * - `stale`: the branch or the claim was no longer the run's. `superseded`: a later run took its place.
 * - `account`, `login`: the agent hit a rate limit, or could not sign in.
 * - `unpushed`: its first commit did not reach `origin`, so no worker could take it.
 */
export type EndingCause = 'shutdown' | 'daily' | 'stale' | 'superseded' | 'account' | 'login' | 'unpushed';

export const EXIT_CODES: Record<Outcome, number> = {
  met: 0,
  'already-met': 0,
  reported: 0,
  failed: 1,
  stalled: 1,
  'over-budget': 1,
  'agent-failed': 1,
  'check-broken': 1,
  'needs-human': 3,
  stopped: 130,
};

/** The outcomes of a run that tried and did not meet its goal. */
export const UNMET: readonly Outcome[] = ['stalled', 'over-budget', 'agent-failed', 'check-broken'];

/** A run that has not ended has not succeeded either. */
export function exitCodeOf({ outcome }: { outcome: Outcome | null }): number {
  return outcome === null ? 1 : EXIT_CODES[outcome];
}
