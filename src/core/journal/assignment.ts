import type { CiFailure } from '../forge/ci.ts';
import type { Wanted } from '../loops/admission.ts';
import type { Both } from '../loops/daily-budget.ts';
import type { ItemRef } from '../loops/item.ts';
import type { Daily, Level } from '../loops/loop.ts';
import type { ActionPermission } from './action.ts';
import type { Experiment } from './experiment.ts';

/** What a run is told beyond its goal: the work that it stands for, and what it may do outside its worktree. */
export interface Assignment {
  job: 'edit' | 'report';
  level: Level;
  items: ItemRef[];
  /** The branch on `origin` that it started from. */
  branch?: string;
  /** The goal's text as agents get it. */
  brief: string;
  permits: ActionPermission[];
  /** The variables that its loop passes on. Absent for a run that a person typed. */
  env?: string[];
  /** What is red in CI. It must show in the run's own checks too. */
  failures?: CiFailure[];
  /** People have asked for something. */
  asks?: boolean;
  /** The agent may find nothing to change. */
  optional?: boolean;
  /** The run starts from the branch rebased. `from` is its tip on `origin`, and the run's commit goes on `onto`. */
  rebase?: { from: string; onto: string; conflicts: string[] };
  /** Its code comes from a fork, and gets none of the user's own files. */
  foreign?: boolean;
  /** A report gets the owners of the files that it names. */
  owners?: boolean;
  /** Its report is that of an eval or a tuning. */
  experiment?: Experiment;
  /** It replays a past run for an experiment. */
  trial?: true;
  loop?: LoopInfo;
}

/** A run's part in a loop, as things stood when it began. */
export interface LoopInfo {
  /** The repository's shared git folder. */
  project: string;
  name: string;
  /** The level in the loop's file. */
  written: Level;
  digest: boolean;
  memory: string;
  daily: Both<Daily>;
  timezone?: string;
  claims: Wanted[];
  /** The same for every loop that delivers code for this item. */
  matter?: string;
}
