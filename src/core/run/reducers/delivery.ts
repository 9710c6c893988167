import type { Action } from '../../journal/action.ts';
import type { DeliveryState } from '../../journal/state.ts';
import type { Reducer } from './reducer.ts';
import { approvalOf } from './resume.ts';

type DeliveryEvent =
  | 'call-started'
  | 'reported'
  | 'proposed'
  | 'agenda-set'
  | 'action-started'
  | 'action-ended'
  | 'accepted'
  | 'rejected'
  | 'applied'
  | 'approved'
  | 'resumed'
  | 'ci-seen'
  | 'told'
  | 'pull-ended';

export const DELIVERY_REDUCER: Reducer<DeliveryState, DeliveryEvent> = {
  'call-started': (_, { role }) => (role === 'verify' ? {} : { proposals: [], actionPlan: undefined }),
  reported: (_, { report }) => ({ report }),
  proposed: (_, { proposals }) => ({ proposals }),
  'agenda-set': (_, { commit, actions }) => ({ actionPlan: { commit, actions, approved: false } }),
  'action-started': (delivery, { key }) => withAction(delivery, key, { status: 'started' }),
  'action-ended': (delivery, { key, effect }) => withAction(delivery, key, { note: undefined, ...effect }),

  accepted: () => ({ opinion: 'accepted', rejectionReason: undefined }),
  rejected: (_, { reason }) => ({ opinion: 'rejected', rejectionReason: reason }),
  applied: ({ opinion }) => ({ opinion: opinion ?? 'accepted' }),
  approved: ({ actionPlan }, { commit }, state) => {
    if (approvalOf(state, commit)?.of !== 'work') return {};
    return {
      opinion: 'accepted',
      actionPlan: actionPlan && { ...actionPlan, approved: true, actions: actionPlan.actions.map(retried) },
    };
  },
  // A note asks for a new report.
  resumed: (_, { note }) => ({ opinion: undefined, rejectionReason: undefined, ...(note && { report: undefined }) }),

  'ci-seen': (_, { state }) => ({ ci: state }),
  told: (_, { endedAt }) => ({ commentedOn: endedAt }),
  'pull-ended': ({ rejectionReason }, { outcome }) => ({
    pull: outcome,
    ...(outcome === 'merged' && { opinion: 'accepted' }),
    ...(outcome === 'closed' && {
      opinion: 'rejected',
      rejectionReason: rejectionReason ?? 'Its pull request was closed.',
    }),
  }),
};

function withAction({ actionPlan }: DeliveryState, key: string, change: Partial<Action>): Partial<DeliveryState> {
  if (!actionPlan) return {};
  const actions = actionPlan.actions.map((action) => (action.key === key ? { ...action, ...change } : action));
  return { actionPlan: { ...actionPlan, actions } };
}

/** An approval asks for another try of the actions that failed or may have. */
function retried(action: Action): Action {
  return action.status === 'failed' || action.status === 'unknown' ? { ...action, status: 'pending' } : action;
}
