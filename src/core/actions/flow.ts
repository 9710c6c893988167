// The steps between finished work and the end of its run: the action plan, a person's approval, and each action in turn.

import { whyNotReproduced } from '../forge/ci/reproduction.ts';
import type { Action, ActionPlan } from '../journal/action.ts';
import type { ApprovalReason } from '../journal/approval-reason.ts';
import type { Assignment } from '../journal/assignment.ts';
import type { Checkpoint } from '../journal/checkpoint.ts';
import { isAboutTests } from '../journal/concern.ts';
import type { Ending } from '../journal/ending.ts';
import type { Decision } from '../journal/events.ts';
import { headOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { endWith } from '../journal/steps.ts';
import { mayRebaseFor } from '../landing/rebase.ts';
import { nameConcerns } from '../proof/concerns/list.ts';
import { editsToChecks } from '../protect/describe-edit.ts';
import { formatList } from '../shared/text.ts';
import { describeAction, ruleFor } from './rules.ts';
import { validateActions } from './validate.ts';

/** Decides what a run with an assignment does next, when it would otherwise end as `wanted`. */
export function beforeEnding(state: RunState, assignment: Assignment, wanted: Ending): Decision {
  // If a CI failure did not reproduce here, proven work is still delivered, but the run is not `met`.
  const caveat = whyNotReproduced(state);
  const withCaveat = (reason: string): string => (caveat ? `${caveat} ${reason}` : reason);
  const ending: Ending =
    caveat && wanted.outcome === 'met' ? { outcome: 'reported', reason: withCaveat(wanted.reason) } : wanted;
  const finished = ending.outcome === 'met' || ending.outcome === 'reported';
  const commit = finished ? headOf(state).commit : ending.approval?.commit;
  if (commit === undefined || ending.approval?.doubts[0]?.kind === 'plan') return endWith(ending);
  const { actionPlan } = state.delivery;
  if (actionPlan?.commit !== commit) {
    const checkpoint = state.work.checkpoints.findLast((each) => each.commit === commit) as Checkpoint;
    const summary = finished ? ending.reason : withCaveat('The checks pass, and a person approved the change.');
    const actions = validateActions(state, assignment, checkpoint, state.delivery.report ? undefined : summary);
    return { kind: 'record', event: { type: 'agenda-set', commit, actions } };
  }

  const open = actionPlan.actions.filter(({ status }) => !['kept', 'refused', 'done'].includes(status));
  if (open.length === 0) {
    if (!finished) return endWith(ending);
    return endWith({ ...ending, reason: [ending.reason, ...describePerformed(actionPlan)].join(' ') });
  }
  return nextForOpenActions(state, assignment, actionPlan, open, ending);
}

function nextForOpenActions(
  state: RunState,
  assignment: Assignment,
  actionPlan: ActionPlan,
  open: Action[],
  ending: Ending,
): Decision {
  const [next] = open as [Action];
  const { commit } = actionPlan;
  if (!state.steering.stop && mayRebaseFor(state, next)) return { kind: 'rebase', key: next.key };
  if (next.status === 'stale') return endWith(staleEnding(assignment, next));
  const doubts = [...(ending.approval?.doubts ?? []), ...findApprovalReasons(state, assignment, actionPlan, open)];
  if (doubts.length === 0) {
    if (state.agents.rateLimit?.until !== undefined) return { kind: 'wait', until: state.agents.rateLimit.until };
    // An action with a note has been tried before, and a person has asked for a retry.
    return { kind: 'act', key: next.key, resumed: next.status === 'started' || next.note !== undefined };
  }
  const reason = doubts.map(({ text }) => text).join(' ');
  return endWith({ outcome: 'needs-human', reason, approval: { commit, doubts, actions: open } });
}

/** An item that changed on the forge needs no decision. If only a branch has moved, a person must decide. */
function staleEnding({ items }: Assignment, { note = '' }: Action): Ending {
  return { outcome: items.some(({ subject }) => subject) ? 'stopped' : 'needs-human', cause: 'stale', reason: note };
}

function findApprovalReasons(
  state: RunState,
  { level, acceptChangedTests }: Assignment,
  actionPlan: ActionPlan,
  open: readonly Action[],
): ApprovalReason[] {
  const [next] = open as [Action];
  const ask = (text: string): ApprovalReason[] => [{ kind: 'actions', text }];
  if (next.status === 'failed')
    return ask(`pawl could not ${describeAction(next)}: ${next.note} Approve to try again.`);
  if (next.status === 'unknown') {
    return ask(
      `pawl began to ${describeAction(next)}, and cannot tell whether that happened: ${next.note} Approve to do it again.`,
    );
  }
  if (actionPlan.approved) return [];
  if (level === 'assist') return ask(`It waits for approval to ${formatList(open.map(describeAction))}.`);
  const checkpoint = state.work.checkpoints.findLast(({ commit }) => commit === actionPlan.commit);
  const edits = editsToChecks(checkpoint?.protectedEdits ?? []);
  if (edits.length > 0)
    return ask(`The change edits protected files, which a person must approve: ${formatList(edits)}.`);
  const changed = (checkpoint?.judgement?.concerns ?? []).filter(
    (concern) => isAboutTests(concern) && concern.ruling?.by === 'verifier' && concern.ruling.accepted,
  );
  return changed.length > 0 && !acceptChangedTests
    ? ask(
        `The verifier accepted a change to what the tests expect, which a person must approve too: ${nameConcerns(changed)}.`,
      )
    : [];
}

function describePerformed({ actions }: ActionPlan): string[] {
  const done = actions.filter((action) => action.status === 'done' && !action.wasNeedless).map(describeAction);
  const undelivered = actions.filter(
    (action) => action.wasNeedless || (action.status === 'refused' && ruleFor(action)?.delivers),
  );
  return [...(done.length > 0 ? [`Done: ${formatList(done)}.`] : []), ...undelivered.flatMap(({ note }) => note ?? [])];
}

/** Whether any action has had an effect outside pawl, or may have had one. */
export function hasActed(state: RunState): boolean {
  return (
    state.delivery.actionPlan?.actions.some(
      ({ status }) => status === 'done' || status === 'started' || status === 'unknown',
    ) ?? false
  );
}

/** Whether all actions are finished. Stopping the run then would only hide what was done. */
export function areActionsFinished(state: RunState): boolean {
  return (
    hasActed(state) &&
    (state.delivery.actionPlan?.actions.every(({ status }) => status === 'done' || status === 'refused') ?? false)
  );
}
