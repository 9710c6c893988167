import type { Action } from '../../journal/action.ts';
import { bestOf, endingOf } from '../../journal/selectors.ts';
import type { DeliveryState } from '../../journal/state.ts';
import { isApprovalKept } from '../../landing/rebase.ts';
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
  | 'pull-requested'
  | 'sending'
  | 'landed'
  | 'not-landed'
  | 'approved'
  | 'resumed'
  | 'ci-seen'
  | 'told'
  | 'pull-ended';

export const DELIVERY_REDUCER: Reducer<DeliveryState, DeliveryEvent> = {
  'call-started': (_, { role }, { rebase }) => {
    // A landing's rebase leaves the run's own actions as they were. After any rebase, what the agent proposed still counts.
    if (role === 'verify' || rebase.current?.by === 'landing') return {};
    return { actionPlan: undefined, ...(!rebase.current && { proposals: [] }) };
  },
  reported: (_, { report }) => ({ report }),
  proposed: (_, { proposals }) => ({ proposals }),
  'agenda-set': ({ pullRequestedFor }, { commit, actions }, state) => ({
    actionPlan: { commit, actions, approved: pullRequestedFor === commit || isApprovalKept(state, commit) },
  }),
  'action-started': (delivery, { key }) => withAction(delivery, key, { status: 'started' }),
  'action-ended': (delivery, { key, effect }) =>
    withAction(delivery, key, { note: undefined, needsRebase: undefined, ...effect }),

  accepted: () => ({ opinion: 'accepted', rejectionReason: undefined }),
  rejected: (_, { reason }) => ({ opinion: 'rejected', rejectionReason: reason }),
  applied: ({ opinion }, { commit }) => ({ applied: commit, opinion: opinion ?? 'accepted' }),
  'pull-requested': (_delivery, _event, state) => ({
    pullRequestedFor: bestOf(state).commit,
    proposals: [],
    actionPlan: undefined,
  }),
  sending: (delivery, { sent }) => ({ sent: [...delivery.sent, sent] }),
  landed: ({ opinion }, { branch, work, commit }, state) => ({
    landed: { branch, work, commit },
    notLanded: undefined,
    // A run that has not ended is pushing by itself, and no person has decided anything.
    opinion: endingOf(state) ? (opinion ?? 'accepted') : opinion,
  }),
  'not-landed': (_, { reason }) => ({ notLanded: reason }),
  approved: ({ actionPlan }, { commit }, state) => {
    if (approvalOf(state, commit)?.of !== 'work') return {};
    return {
      opinion: 'accepted',
      actionPlan: actionPlan && { ...actionPlan, approved: true, actions: actionPlan.actions.map(retried) },
    };
  },
  // A note asks for a new report.
  resumed: (_, { note, revises }) => ({
    opinion: undefined,
    rejectionReason: undefined,
    ...(note && { report: undefined }),
    ...(revises && { actionPlan: undefined, notLanded: undefined, ci: undefined }),
  }),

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
