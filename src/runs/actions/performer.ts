import type { Marker } from '../../core/forge/markers.ts';
import type { Action, ActionKind, Effect, PermissionFor } from '../../core/journal/action.ts';
import type { Assignment } from '../../core/journal/assignment.ts';
import type { RunState } from '../../core/journal/state.ts';
import type { ItemRef } from '../../core/loops/item.ts';
import type { GitHub } from '../../forge/github/client.ts';
import type { ProcessScope } from '../../process/scope.ts';
import type { Log } from '../../store/log-file.ts';
import type { Store } from '../../store/store.ts';
import type { Repository } from '../../workspace/git/repository.ts';

/** One action, and what there is to perform it with. The environment is `repository.env`: pawl's own, whole. */
export interface ActionContext<Kind extends ActionKind = ActionKind> {
  action: Action;
  permit: PermissionFor<Kind>;
  state: RunState;
  order: Assignment;
  /** Its target. */
  item?: ItemRef;
  repository: Repository;
  store: Store;
  github(): Promise<GitHub>;
  /** Throws if the run has gone to another worker. A performer calls it again after any use of the store, as GitHub's writes do by themselves. */
  fence(): Promise<void>;
  scope: ProcessScope;
  log: Log;
  scratch: string;
}

export interface Performer<Kind extends ActionKind = ActionKind> {
  perform(actionContext: ActionContext<Kind>): Promise<Effect>;
  /**
   * Looks outside for an action that was started and not seen to end. Undefined where that cannot be known, and false
   * also where performing it again does no harm.
   */
  happened(actionContext: ActionContext<Kind>): Promise<Effect | boolean | undefined>;
}

/** What marks a post as this action's. A run that belongs to no loop stands for itself. */
export function markerOf(
  { order, state, action }: Pick<ActionContext, 'order' | 'state' | 'action'>,
  topic: string,
): Marker {
  return { loop: order.loop?.name ?? state.id, topic, key: action.key };
}
