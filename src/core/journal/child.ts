// Runs within a run: a fan-out's candidates, a plan's features, and the helpers that an agent starts.
import type { Usage } from './agent.ts';
import type { ApprovalReason } from './approval-reason.ts';
import type { Snapshot } from './checkpoint.ts';

export type ChildKind = 'candidate' | 'feature' | 'helper';

/** A run's place under another. */
export interface ParentLink {
  run: string;
  kind: ChildKind;
  /** Among the candidates, the features or the helpers, from 1. */
  number: number;
  depth: number;
  /** It stands in for the goal's text in prompts. */
  brief?: string;
  /** Its work is only a step, and is proven as part of its parent's. */
  partial?: boolean;
}

export interface ChildResult extends Snapshot {
  outcome: string;
  reason: string;
  /** Its work passed the proof. */
  passed: boolean;
  /** It ended for a reason that is its parent's too, such as the budget, and goes on when that does. */
  unfinished: boolean;
  turns: number;
  files: number;
  lines: number;
  score: readonly number[];
  /** Its agent's last words. */
  said?: string;
  /** What its agent asked, if it ended blocked. */
  question?: string;
  /** What a candidate that did not pass would have asked a person to approve its work despite. */
  doubts?: ApprovalReason[];
  /** A feature's own check passed before the work on it. */
  greenBefore?: boolean;
  spend: AgentSpend[];
}

/** What one agent did in one role, and at what cost. */
export interface AgentSpend {
  role: string;
  agent: string;
  calls: number;
  usage: Usage;
}

/** A rate limit that is being waited out. */
export interface RateLimitWait {
  until: number;
  message: string;
}

/** A child as its parent knows it. */
export interface Child {
  id: string;
  kind: ChildKind;
  number: number;
  title: string;
  agent: string;
  /** For a feature. */
  key?: string;
  usage: Usage;
  result?: ChildResult;
}

export interface Feature {
  title: string;
  check: string;
  description?: string;
}

export interface Plan {
  features: Feature[];
  /** The start-up script. It prepares the worktrees of agents and of features' checks, after the goal's own set-up. */
  setup?: string;
}

/** Which candidate's work the run goes on with, and who or what decided that. */
export interface Choice {
  winner: number;
  by: 'judge' | 'size' | 'only' | 'score';
  reasons: string[];
}
