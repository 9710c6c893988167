// Work that no builder of pawl's made, and that a run gets to prove.

import type { Snapshot } from './checkpoint.ts';

export type OutsideWork = GivenChange | ConversationLink;

/** The change that `pawl check` judges. */
export interface GivenChange {
  kind: 'check';
  /** Such as "your checkout" or "pull request #12". */
  name: string;
  work: Snapshot;
}

/** The agent of a person's own conversation works in their checkout, and submits that whenever it stops. */
export interface ConversationLink {
  kind: 'conversation';
  /** The name of the agent's CLI. */
  agent: string;
}

/** Stands for the builder in the goal of a run that calls none. */
export const NO_BUILDER = 'none';
