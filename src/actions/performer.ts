import type { Action, ActionKind, Effect, PermitOf } from '../core/actions/action.ts';
import type { Order } from '../core/order.ts';
import type { RunState } from '../core/state.ts';
import type { ProcessScope } from '../process/scope.ts';
import type { Log } from '../store/log.ts';
import type { Repository } from '../workspace/repository.ts';

/** One action, and what there is to perform it with. The environment is `repository.env`: pawl's own, whole. */
export interface Deed<Kind extends ActionKind = ActionKind> {
  action: Action;
  permit: PermitOf<Kind>;
  state: RunState;
  order: Order;
  repository: Repository;
  scope: ProcessScope;
  log: Log;
  scratch: string;
}

export interface Performer<Kind extends ActionKind = ActionKind> {
  perform(deed: Deed<Kind>): Promise<Effect>;
  /** Looks outside for an action that was started and not seen to end. Undefined where that cannot be known. */
  happened(deed: Deed<Kind>): Promise<boolean | undefined>;
}
