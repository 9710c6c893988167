import type { Objection } from './objection.ts';

/** Where notices go: a URL, or the name of a variable that holds the URL. */
export interface Channel {
  url?: string;
  urlEnv?: string;
  format: 'slack' | 'json';
}

/** A kind of action that a run may perform, at most `max` times, with its settings. */
export type ActionPermission = {
  max: number;
} /** With `branch`, the work goes to a new branch of that name. In a loop's file, that is a template. */ & (
  | { kind: 'push'; branch?: string }
  | { kind: 'rebase' }
  | { kind: 'open-pr'; draft: boolean }
  | { kind: 'comment' }
  /** `only` has globs of the labels, or of the logins, that may be given. */
  | { kind: 'label'; only?: string[] }
  | { kind: 'assign'; only?: string[] }
  /** `cites` is a file of the repository from which the reason must quote a rule. */
  | { kind: 'close'; cites?: string }
  | { kind: 'open-issue'; labels: string[] }
  | { kind: 'rerun' }
  | { kind: 'merge'; method: 'merge' | 'squash' | 'rebase' }
  | { kind: 'hand-off'; loop: string }
  | ({ kind: 'notify' } & Channel)
  | { kind: 'command'; run: string; lookup?: string; description?: string; timeoutMs: number }
);

export type ActionKind = ActionPermission['kind'];
export type PermissionFor<Kind extends ActionKind> = Extract<ActionPermission, { kind: Kind }>;

/** A request for an action, from an agent or from pawl itself. */
export interface ActionProposal {
  kind: string;
  /** The id of one of the run's items. */
  target?: string;
  title?: string;
  body?: string;
  /** Labels, logins and the like. */
  values?: string[];
}

/**
 * - `kept`: proposed at `report`, and never performed. `refused`: the loop does not allow it.
 * - `pending`: to be performed, once it has whatever approval it needs.
 * - `started`: it may or may not have happened. `unknown`: pawl could not find out.
 * - `stale`: the world moved on, and it was not performed.
 */
export type ActionStatus = 'kept' | 'refused' | 'pending' | 'started' | 'done' | 'failed' | 'unknown' | 'stale';

export interface ActionResult {
  status: Extract<ActionStatus, 'done' | 'refused' | 'failed' | 'unknown' | 'stale'>;
  /** Why the action has this status, or what its result was. */
  note?: string;
  /** The number of the issue or pull request that the action created. */
  number?: number;
  url?: string;
  /** For an action that delivers code: the run's commit, and once it is done, the commit that it has pushed. */
  commit?: string;
  /** For a push: the branch that it makes. The action's `branch` is then where the work started. */
  newBranch?: string;
  /** The branch had the change already, so nothing was sent. */
  wasNeedless?: true;
  /** The work can be delivered once it is on the tip of `branch`, or on its own base with the objection met. */
  needsRebase?: { branch: string; objection?: Objection };
}

export interface Action extends ActionProposal, Omit<ActionResult, 'status'> {
  /** The action's permanent id. Where possible it is sent with the action, so that a repeat can be recognised. */
  key: string;
  status: ActionStatus;
  /** For an action that delivers code. */
  branch?: string;
}

/** The actions that follow from one commit or report, in the order in which they are performed. */
export interface ActionPlan {
  commit: string;
  actions: Action[];
  approved: boolean;
}

/** The branch that the action `push` makes, if it does not push to the one that the work started from. */
export function newBranchOf(permits: readonly ActionPermission[]): string | undefined {
  return permits.find((permit) => permit.kind === 'push')?.branch;
}

/** Whether work leaves on a branch of its own, and so does not change the branch that it started from. */
export function usesOwnBranch(permits: readonly ActionPermission[]): boolean {
  return newBranchOf(permits) !== undefined || permits.some(({ kind }) => kind === 'open-pr');
}

/** The variables that hold the addresses of `notify` actions. */
export function channelVariables(permits: readonly ActionPermission[]): string[] {
  return permits.flatMap((permit) => (permit.kind === 'notify' && permit.urlEnv) || []);
}
