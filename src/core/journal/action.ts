/** Where notices go: an address, or the variable that holds one. */
export interface Channel {
  url?: string;
  urlEnv?: string;
  format: 'slack' | 'json';
}

/** A kind of action that a run may perform, at most `max` times, with its settings. */
export type ActionPermission = { max: number } & (
  | { kind: 'push' }
  | { kind: 'rebase' }
  | { kind: 'open-pr'; draft: boolean }
  | { kind: 'comment' }
  /** `only` are globs of the labels, or the logins, that may be given. */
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

/** An action as an agent, or pawl on a run's behalf, asks for it. */
export interface Proposal {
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

export interface Effect {
  status: Extract<ActionStatus, 'done' | 'refused' | 'failed' | 'unknown' | 'stale'>;
  /** Why it has its status, or what came of it. */
  note?: string;
  /** Of what it made on GitHub. */
  number?: number;
  url?: string;
}

export interface Action extends Proposal, Omit<Effect, 'status'> {
  /** Names this action for good. It travels with the action wherever that is possible. */
  key: string;
  status: ActionStatus;
  /** For one that delivers code. */
  branch?: string;
  commit?: string;
}

/** The actions that follow from one commit or report, in the order in which they are performed. */
export interface ActionPlan {
  commit: string;
  actions: Action[];
  approved: boolean;
}
