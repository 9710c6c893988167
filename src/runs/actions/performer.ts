import type { Marker } from '../../core/forge/markers.ts';
import type { Target } from '../../core/forge/subject.ts';
import { targetOf } from '../../core/forge/subject.ts';
import type { Action, ActionKind, ActionResult, PermissionFor } from '../../core/journal/action.ts';
import type { Assignment } from '../../core/journal/assignment.ts';
import type { RunEvent } from '../../core/journal/events.ts';
import type { RunState } from '../../core/journal/state.ts';
import type { ItemRef } from '../../core/loops/item.ts';
import type { Forge } from '../../forge/forge.ts';
import type { ProcessScope } from '../../process/scope.ts';
import type { Log } from '../../store/log-file.ts';
import type { Store } from '../../store/store.ts';
import type { Repository } from '../../workspace/git/repository.ts';

/** One action, and everything needed to perform it. `repository.env` is pawl's own environment, unfiltered. */
export interface ActionContext<Kind extends ActionKind = ActionKind> {
  action: Action;
  permission: PermissionFor<Kind>;
  state: RunState;
  assignment: Assignment;
  /** The action's target. */
  item?: ItemRef;
  repository: Repository;
  store: Store;
  /** The upstream, if the assignment has one. */
  openForge(): Promise<Forge>;
  /**
   * Throws if another worker has taken the run. A performer must call this again after any use of the store, before it
   * changes anything outside. Writes to the forge call it themselves.
   */
  fence(): Promise<void>;
  /** Stores an event in the run's journal at once. */
  record(event: RunEvent): Promise<void>;
  scope: ProcessScope;
  log: Log;
  scratch: string;
}

export const FOUND_DONE = 'It was found done after an interruption.';

export interface Performer<Kind extends ActionKind = ActionKind> {
  perform(context: ActionContext<Kind>): Promise<ActionResult>;
  /**
   * Finds out whether an action happened that was started but whose end pawl did not see. Returns undefined if that
   * cannot be known. An action that is safe to repeat may always return false.
   */
  happened(context: ActionContext<Kind>): Promise<ActionResult | boolean | undefined>;
}

/** The marker for a post of this action. A run without a loop uses its own id as the loop's name. */
export function markerFor({ assignment, state, action }: Omit<ActionContext, 'permission'>, topic: string): Marker {
  return { loop: assignment.loop?.name ?? state.id, topic, key: action.key };
}

/** The issue or pull request that the action is for. `ACTION_RULES` refuses an action that needs one and has none. */
export function requireTarget({ item, action }: Pick<ActionContext, 'item' | 'action'>): Target {
  const target = item?.subject && targetOf(item.subject);
  if (!target) throw new Error(`The action ${action.key} has no issue or pull request as its target.`);
  return target;
}
