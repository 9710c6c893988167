import type { CiFailure } from '../forge/ci/status.ts';
import type { ClaimRequest } from '../loops/admission.ts';
import type { LoopAndTotal } from '../loops/daily-budget.ts';
import type { ItemRef } from '../loops/item.ts';
import type { DailyCaps, Level } from '../loops/loop.ts';
import type { ActionPermission } from './action.ts';
import type { Experiment } from './experiment.ts';

/** What a run is told beyond its goal: the items that it works on, and what it may do outside its worktree. */
export interface Assignment {
  job: 'edit' | 'report';
  level: Level;
  items: ItemRef[];
  /** The branch on `origin` that the run started from. */
  branch?: string;
  /** The repository that `origin` is a fork of, if the run's issue and pull request are there. */
  upstream?: string;
  /** The goal's text as agents get it. */
  brief: string;
  permits: ActionPermission[];
  /** The variables that the run's loop passes on. Absent for a run that a person started. */
  env?: string[];
  /** What fails in CI. The run's own checks must show these failures too. */
  failures?: CiFailure[];
  /** Set if people have asked for changes, as in a review. */
  asks?: boolean;
  /** Set if the agent may conclude that nothing needs to change. */
  optional?: boolean;
  /**
   * The run starts from a rebase of the branch. `from` is the branch's tip on `origin`. The run's commit goes on
   * `onto`.
   */
  rebase?: { from: string; onto: string; conflicts: string[] };
  /** The code comes from a fork, so the run gets none of the user's own files. */
  foreign?: boolean;
  /** Whether pawl adds the owners of the files that the report names. */
  owners?: boolean;
  /** At `auto`, the verifier's ruling is enough for a changed expectation. */
  acceptChangedTests?: boolean;
  /** Set for an eval or a tuning. */
  experiment?: Experiment;
  /** Set for a run that replays a past run in an experiment. */
  trial?: true;
  loop?: LoopInfo;
}

/** The run's loop, with its settings as they were when the run began. */
export interface LoopInfo {
  /** The repository's shared git folder. */
  project: string;
  name: string;
  /** The level in the loop's file. */
  written: Level;
  digest: boolean;
  memory: string;
  daily: LoopAndTotal<DailyCaps>;
  timezone?: string;
  claims: ClaimRequest[];
  /** The loop's last run that wrote a report: when it began, and the commit that it saw. */
  lastReport?: { at: number; commit: string };
  /** Equal for all loops that would deliver code for this item, so that only one of them does. */
  matter?: string;
}
