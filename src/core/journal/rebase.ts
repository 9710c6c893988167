// A run's proven work, put on a newer commit of its branch and proven again there.

import type { Check } from '../goal/goal.ts';
import type { CheckScripts } from './check-scripts.ts';
import type { Snapshot } from './checkpoint.ts';
import type { Objection } from './objection.ts';

/** A file that git could not merge. */
export interface Conflict {
  path: string;
  /** False where git writes no markers, as for a binary file or one that a side has deleted. */
  hasMarkers: boolean;
}

/** A change as it stands on another commit. */
export interface Replayed {
  /** With conflicts, its files have git's markers. */
  work: Snapshot;
  conflicts: Conflict[];
  /** Texts that are found only in the markers of these conflicts. */
  markers: string[];
  /** What git said about the conflicts. */
  notes: string[];
}

export interface Rebase extends Replayed {
  /** What asked for it: `pawl land`, or one of the run's own actions. */
  by: 'landing' | 'action';
  branch: string;
  onto: Snapshot;
  objection?: Objection;
  /** What the runs that have landed just before must go on passing. */
  others?: SharedChecks;
  /** See `Origin`. */
  packagesTree?: string;
}

export interface SharedChecks {
  checks: Check[];
  knownRed: string[];
  checkScripts: CheckScripts;
}

/** The run's work on its way to a branch. It is recorded before the branch moves, so it may not have arrived. */
export interface SentWork {
  branch: string;
  /** The branch was made for this run. */
  isOwn?: true;
  /** The run's base and commit at that time. */
  base: string;
  work: string;
  /** The commit that the branch gets. It differs from `work` if it has another parent or message, or a signature. */
  commit: string;
}
