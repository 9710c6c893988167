/** Where notices go: an address, or the variable that holds one. */
export interface Channel {
  url?: string;
  urlEnv?: string;
  format: 'slack' | 'json';
}

/** A kind of action that a run may perform, at most `max` times, with its settings. */
export type Permit = { max: number } & (
  | { kind: 'push' }
  | ({ kind: 'notify' } & Channel)
  | { kind: 'command'; run: string; lookup?: string; description?: string; timeoutMs: number }
);

export type ActionKind = Permit['kind'];
export type PermitOf<Kind extends ActionKind> = Extract<Permit, { kind: Kind }>;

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

export interface Action extends Proposal {
  /** Names this action for good. It travels with the action wherever that is possible. */
  key: string;
  status: ActionStatus;
  /** For a push. */
  branch?: string;
  commit?: string;
  /** Why it has its status, or what came of it. */
  note?: string;
}

export interface Effect {
  status: Extract<ActionStatus, 'done' | 'failed' | 'unknown' | 'stale'>;
  note?: string;
}

/** The actions that follow from one commit or report, in the order in which they are performed. */
export interface Agenda {
  commit: string;
  actions: Action[];
  approved: boolean;
}
