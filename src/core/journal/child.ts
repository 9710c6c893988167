// Runs inside a run: a fan-out's candidates, a plan's features, the children that an agent starts (`helper`), and the
// combinations that a landing checks.
import type { Usage } from './agent.ts';
import type { ApprovalReason } from './approval-reason.ts';
import type { Snapshot } from './checkpoint.ts';

export type SubrunKind = 'candidate' | 'feature' | 'helper' | 'combination';

/** How a child relates to its parent run. */
export interface ParentLink {
  run: string;
  kind: SubrunKind;
  /** The child's number among the parent's children of its kind, from 1. */
  number: number;
  depth: number;
  /** Replaces the goal's text in prompts. */
  brief?: string;
  /** The child's work is only a part of the goal. It is proven later, with the parent's work. */
  partial?: boolean;
  /** See `Feature`. */
  claimedDone?: true;
}

export interface ChildResult extends Snapshot {
  outcome: string;
  reason: string;
  /** Whether the child's work passed the proof. */
  passed: boolean;
  /**
   * The child ended for a reason that affects its parent too, such as the budget. It continues when the parent does.
   */
  unfinished: boolean;
  turns: number;
  files: number;
  lines: number;
  score: readonly number[];
  /** The agent's last message. */
  said?: string;
  /** For a candidate: the message of `commit`. */
  message?: string;
  /** The agent's question, if the child ended because its agent was blocked. */
  question?: string;
  /** For a candidate that did not pass: the reasons for which it would have asked a person for approval. */
  doubts?: ApprovalReason[];
  hasOpenConcerns?: true;
  /** Whether a feature's own check passed before any work on the feature. */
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

/** A rate limit that a run is waiting for. */
export interface RateLimitWait {
  until: number;
  message: string;
}

/** A child as its parent knows it. */
export interface Child {
  id: string;
  kind: SubrunKind;
  number: number;
  title: string;
  agent: string;
  /** For a feature, its `featureKey`. */
  key?: string;
  usage: Usage;
  result?: ChildResult;
}

export interface Feature {
  title: string;
  check: string;
  description?: string;
  /** A task list says that the feature is done. If its check agrees, it needs no turn. */
  claimedDone?: true;
}

export interface Plan {
  features: Feature[];
  /** The start-up script. It prepares the worktrees of agents and of features' checks, after the goal's own set-up. */
  setup?: string;
}

/** The candidate whose work the run continues with, and how it was chosen. */
export interface Choice {
  winner: number;
  by: 'judge' | 'size' | 'only' | 'score';
  reasons: string[];
}
