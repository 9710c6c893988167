import { isEditingRole } from '../../journal/agent.ts';
import { isFromChild } from '../../journal/checkpoint.ts';
import { bestOf, pushedAction } from '../../journal/selectors.ts';
import type { RunState, SteeringState } from '../../journal/state.ts';
import { isFinished } from '../command-conditions.ts';
import type { Reducer } from './reducer.ts';
import { approvalOf, resumeKind } from './resume.ts';

type SteeringEvent =
  | 'noted'
  | 'reviewed'
  | 'decided'
  | 'call-started'
  | 'call-ended'
  | 'reported'
  | 'checkpointed'
  | 'stop-requested'
  | 'ended'
  | 'climbed'
  | 'resumed'
  | 'approved';

export const STEERING_REDUCER: Reducer<SteeringState, SteeringEvent> = {
  noted: ({ notes, agentNotes }, { text, byAgent }) => ({
    notes: [...notes, text],
    agentNotes: byAgent ? [...agentNotes, notes.length] : agentNotes,
  }),
  reviewed: (_, { comments }) => ({ comments }),
  decided: ({ decisions }, { what, by, at }) => ({ decisions: [...decisions, { what, by, at }] }),
  'call-started': ({ notes }, { role }) => (isEditingRole(role) ? { notesGiven: notes.length } : {}),
  'call-ended': (_, { end }, state) => {
    const agentHadItsTurn = (end.kind === 'done' || end.kind === 'cut') && state.work.unsaved !== undefined;
    return agentHadItsTurn ? { notePending: false } : {};
  },
  reported: () => ({ notePending: false }),
  // With a child's work, the run also takes over which notes the child's agent had.
  checkpointed: (steering, { checkpoint, notesGiven = 0 }) => {
    if (!isFromChild(checkpoint)) return {};
    const given = Math.max(steering.notesGiven, notesGiven);
    return { notesGiven: given, notePending: steering.notePending && given < steering.notes.length };
  },

  'stop-requested': ({ stop }, { reason, cause, afterChecks }) => {
    // A shutdown makes a person's stop immediate. It does not replace that stop, or the run's loop would resume it.
    if (stop && !stop.cause && cause === 'shutdown') return { stop: { reason: stop.reason } };
    return { stop: { reason, cause, ...(afterChecks && { afterChecks }) } };
  },
  ended: () => ({ stop: undefined }),

  climbed: (_steering, _event, state) => newAttempt(state),
  resumed: ({ notes }, { note, revises }, state) => ({
    stop: undefined,
    ...(revises && { revision: nextRevision(state), ...newAttempt(state) }),
    ...(note && { notes: [...notes, note], notePending: true }),
    ...(resumeKind(state) === 'new-attempt' && newAttempt(state)),
  }),
  approved: (_, { commit }, state) =>
    approvalOf(state, commit)?.of === 'work' ? { notePending: false, ...newAttempt(state) } : {},
};

function newAttempt({ work, agents }: RunState): Partial<SteeringState> {
  return { attemptStart: { checkpoint: work.checkpoints.length, call: agents.calls.length } };
}

function nextRevision(state: RunState): SteeringState['revision'] {
  const { notes, revision } = state.steering;
  const { commit, tree, judgement } = bestOf(state);
  return {
    number: (revision?.number ?? 0) + 1,
    note: notes.length,
    call: state.agents.calls.length,
    isFollowUp: Boolean(revision?.isFollowUp || state.delivery.landed || pushedAction(state)),
    green: judgement?.green ? { commit, tree } : undefined,
    metCommit: isFinished(state) ? commit : revision?.metCommit,
  };
}
