import type { Roles } from '../../config/goal/roles.ts';
import type { Goal } from '../../core/goal/goal.ts';
import type { Account } from '../../core/journal/agent.ts';
import type { RunState } from '../../core/journal/state.ts';
import type { Isolation } from '../../core/security/confinement-options.ts';
import type { Env } from '../../process/which.ts';
import type { Driver } from '../../store/tables/leases.ts';
import type { CheckoutLocation } from '../../workspace/git/checkout.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import type { CheckoutSnapshot } from '../../workspace/git/snapshot.ts';
import type { ClaimLease } from '../driver/claims.ts';
import type { AskConsent } from '../exec/confinement/machine.ts';
import type { Host, Watcher } from '../host.ts';
import type { Journal } from '../journal.ts';

/** Where a run is driven: in this process, or by the fleet's workers. The I/O that differs between the two is here. */
export interface RunBackend {
  /** Who pays for each agent. `listedByLoop` has the variables that a loop passes on, and is absent for other runs. */
  accounts(
    place: CheckoutLocation,
    roles: Roles,
    env: Env,
    listedByLoop?: readonly string[],
  ): Promise<Record<string, Account>>;
  /** How the run's commands will be confined. `listed` names the variables that are passed on. */
  isolation(goal: Goal, env: Env, listed: readonly string[], askConsent?: AskConsent): Promise<Isolation>;
  /** The commit that a run starts from when it is given no base. */
  startingPoint(checkout: CheckoutToStartFrom): Promise<StartingPoint>;
  /** What the user should know about running this goal here. */
  warnings(goal: Goal, holdoutPaths: readonly string[]): string[];

  /** What the user should know if the run cannot begin at once. */
  whyWaiting(host: Host, goal: Goal): Promise<string | undefined>;
  /** Makes a new run's first commit available to whoever will drive the run. */
  publishBase(journal: Journal, repository: Repository, claimLease?: ClaimLease): Promise<void>;
  /** Throws if a run that exists could not continue. */
  requireReady(host: Host, state: RunState, command: 'resume' | 'approve', watcher: Watcher): Promise<void>;
  /** Gets a run going, and returns when it has ended or is no longer followed. */
  submit(submission: Submission): Promise<RunState>;
  /** Tells whoever drives the run that its journal has a new command. They would find it there soon anyway. */
  signal(host: Host, state: RunState, command: 'stop' | 'note'): Promise<void>;

  /** The root of the user's checkout that the run's change belongs in. */
  findCheckout(host: Host, state: RunState): Promise<string>;
  /** The run's repository on this machine. It has `commits` when it is returned. */
  openRepository(host: Host, state: RunState, commits: readonly string[], env: Env): Promise<Repository>;
  /** Makes commits available to other machines, where there are any. `onWait` is called if that takes time. */
  pushCommits(run: DrivenRun, id: string, commits: readonly string[], onWait?: () => void): Promise<void>;
  /** As `pushCommits`, for a checkpoint. `onShared` is called once the journal may name them, even if this then throws. */
  shareCheckpoint(run: DrivenRun, commits: readonly string[], onShared?: () => void): Promise<void>;
}

export interface CheckoutToStartFrom {
  repository: Repository;
  /** The files that define holdouts. */
  hidden: readonly string[];
  secrets: readonly string[];
  /** The user has agreed that uncommitted work may leave this machine. */
  mayPushUncommitted: boolean;
}

export interface StartingPoint extends CheckoutSnapshot {
  /** Tells the user which parts of their checkout are not in the commit. */
  leftOut: string[];
}

/** Starts or continues a run that this process owns. */
export type StartRun = (journal: Journal, driver: Driver, claimLease?: ClaimLease) => Promise<unknown>;

export interface Submission {
  host: Host;
  watcher: Watcher;
  signal: 'resume' | 'approve';
  /** Takes ownership of the run and records the command. It calls `start` if the run then has work to do. */
  own(start: StartRun): Promise<Journal>;
  driveHere: StartRun;
}

/** The part of a run's context that sharing its commits needs. */
export interface DrivenRun {
  host: Host;
  journal: Journal;
  driver: Driver;
  repository: Repository;
  setWorking?(working: boolean): void;
}
