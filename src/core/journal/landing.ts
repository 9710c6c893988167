// A landing is a run that brings the work of other runs onto a branch. It calls no agent itself.

import type { Failure } from '../checks/result.ts';
import type { Snapshot } from './checkpoint.ts';
import type { Objection } from './objection.ts';

export interface LandingSpec {
  branch: string;
  /** The branch on `origin` moves too. */
  push: boolean;
  /** In the order in which they land. `after` is the run whose work this one started from, and `revision` its latest then. */
  runs: { id: string; after?: string; revision?: number }[];
}

/** `adds` is false if the branch had the change already. */
export type EntryResult = { commit: string; adds: boolean } | { reason: string };

/** One run in the queue. */
export interface LandingEntry {
  id: string;
  after?: string;
  result?: EntryResult;
  objection?: Objection;
  /** For a run that the branch had before: whether its checks pass on the tip. If not, its work was changed on purpose. */
  holds?: boolean;
  /** The times that it went back to its agent. */
  sentBack: { tip: string; why: Objection['kind'] | 'conflict' }[];
}

/** A run's change, on top of the tip and of the links before it. */
export interface Link extends Snapshot {
  id: string;
  base: string;
  work: string;
  adds: boolean;
  /** The commit that brought this work earlier, if it is only missing here or only on `origin`. */
  found?: string;
}

/** Where a branch is, here and on `origin`. Each is absent if there is no such branch, or it is not to move. */
export interface BranchTips {
  local?: string;
  remote?: string;
}

/** One try at moving the branch from `tip`. */
export interface Round extends BranchTips {
  tip: Snapshot;
  links: Link[];
  /** The runs that do not merge. */
  conflicts: string[];
  /** The first so many links pass together. */
  passed: number;
  /** The first `length` links fail together. */
  failed?: { length: number; failures: Failure[] };
}

export interface LandingState {
  entries: LandingEntry[];
  round?: Round;
  /** How many rounds in a row were lost because something else moved the branch or changed its checkout. */
  lostRounds: number;
}
