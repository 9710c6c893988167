import { actedInFull, beforeEnding } from '../actions/flow.ts';
import type { Decision, Ending, Step } from '../journal/events.ts';
import { bestOf, headOf, openQuestion, type RunState } from '../journal/state.ts';
import { agentFailure, limitEnding } from '../limits/agent-errors.ts';
import { callsAgent, overBudget, roleOf, turnsUsed } from '../limits/budget.ts';
import { climb, nextRole } from '../limits/roles.ts';
import { needsRollback, stallReason } from '../limits/stall.ts';
import {
  askedOfPerson,
  candidatesDoubts,
  personsEdits,
  verifierDispute,
  workInSubmodules,
} from '../proof/escalation.ts';
import { examine } from '../proof/proof.ts';
import { provenEnding } from '../proof/summary.ts';
import { withOmissions } from './ending-notes.ts';
import { towardFindings } from './kinds/experiment/flow.ts';
import { withoutChange } from './kinds/no-change.ts';
import { towardReport } from './kinds/report.ts';
import { adoption, lead } from './subruns/flow.ts';

/** What a run does next. Undefined once it has ended. */
export function decide(state: RunState): Decision | undefined {
  if (state.ending) return undefined;
  // Only a crash leaves a step open. What it had recorded stands, and the rules below pick up the rest.
  if (state.step) return { kind: 'record', event: { type: 'step-ended' } };
  if (state.dirty) return { kind: 'checkpoint' };
  const next = nextFor(state);
  if (next.kind !== 'deliver') return next;
  const last = adoption(state) ?? (state.order ? beforeEnding(state, state.order, next.ending) : next);
  return last.kind === 'deliver' ? end(withOmissions(state, last.ending)) : last;
}

function nextFor(state: RunState): Decision {
  if (state.stopReason !== undefined && !actedInFull(state))
    return end({ outcome: 'stopped', reason: state.stopReason, cause: state.stopCause });
  const broken = brokenCheck(state);
  if (broken) return end({ outcome: 'check-broken', reason: broken });
  const inSubmodules = workInSubmodules(state);
  if (inSubmodules) return end(inSubmodules);
  const wanted = wantedBy(state);
  if (wanted.kind === 'record' || wanted.kind === 'deliver') return wanted;
  const role = roleOf(wanted);
  const climbed = role && !overBudget(state, wanted) && climb(state, role);
  return climbed ? { kind: 'record', event: climbed } : permitted(state, wanted);
}

function wantedBy(state: RunState): Decision {
  if (state.order?.experiment) return towardFindings(state, state.order.experiment);
  const judged = headOf(state).judgement !== undefined;
  if (state.order?.job !== 'report') return judged ? afterJudgement(state) : examine(state);
  return judged || state.report || state.goal.checks.length === 0 ? towardReport(state) : examine(state);
}

function end(ending: Ending): Step {
  return { kind: 'deliver', ending };
}

function brokenCheck({ setupFailure, baseline, goal }: RunState): string | undefined {
  const result = baseline?.find(({ missingProgram, broken }) => (missingProgram ?? broken) !== undefined);
  if (!result) return setupFailure;
  if (result.broken) return `The check "${goal.checks[result.check]?.name}" cannot run. ${result.broken}`;
  return `The check "${goal.checks[result.check]?.name}" needs ${result.missingProgram}, which is not installed.`;
}

function afterJudgement(state: RunState): Decision {
  const head = headOf(state);
  const disputed = candidatesDoubts(state);
  if (disputed) return end(disputed);
  const refusal = head.judgement?.refusal;
  if (refusal && refusal.kind !== 'size') return afterRefusal(state);
  if (!state.confirmed && !head.judgement?.proven) return { kind: 'confirm' };

  const question = openQuestion(state);
  if (question) return end({ outcome: 'needs-human', reason: `The agent is blocked: ${question}` });
  const needless = withoutChange(state);
  if (needless) return needless;
  const led = head.cause === 'start' && head.judgement?.proven ? undefined : lead(state);
  if (led) return led;
  const turn: Step = { kind: 'turn', turn: turnsUsed(state) + 1, role: nextRole(state) };
  // A note that came during the last turn is worth one more, if the budget has one.
  const unread =
    state.notesGiven < state.notes.length &&
    head.cause !== 'start' &&
    head.cause !== 'approval' &&
    !overBudget(state, turn);
  const ending = state.noteOwed || unread ? undefined : (askedOfPerson(state) ?? provenEnding(state));
  return ending ? end(ending) : turn;
}

function afterRefusal(state: RunState): Step {
  const theirs = personsEdits(state);
  if (theirs) return end(theirs);
  const head = headOf(state);
  // The tests that features wrote are not the agent's additions, and stay.
  const restored = head.cause === 'turn' && (head.sinceFeatures ?? head).restored;
  return restored ? rewind('restore', restored) : rewind('rollback', bestOf(state));
}

function rewind(cause: 'rollback' | 'restore', { commit, tree }: { commit: string; tree: string }): Step {
  return { kind: 'rewind', cause, snapshot: { commit, tree } };
}

/** The step itself, what must come before it, or the ending that forbids it. */
function permitted(state: RunState, step: Step): Step {
  const ending = callsAgent(step)
    ? (agentFailure(state) ?? overBudget(state, step) ?? stalled(state, step) ?? limitEnding(state))
    : overBudget(state, step);
  if (ending) return end(ending);
  if (callsAgent(step) && state.limit?.until !== undefined) return { kind: 'wait', until: state.limit.until };

  const inWorktree =
    ['turn', 'report', 'tune', 'rewind'].includes(step.kind) || (step.kind === 'check' && step.purpose === 'turn');
  if (inWorktree && (!state.lease || state.lease.stale)) return permitted(state, { kind: 'prepare' });
  return step.kind === 'turn' && needsRollback(state) ? rewind('rollback', bestOf(state)) : step;
}

function stalled(state: RunState, step: Step): Ending | undefined {
  const reason = step.kind === 'turn' ? stallReason(state) : undefined;
  if (!reason) return undefined;
  const last = state.checkpoints
    .slice(state.fresh.checkpoint)
    .findLast(({ judgement }) => judgement?.refusal ?? judgement?.progress);
  const refusal = last?.judgement?.refusal;
  return verifierDispute(state) ?? { outcome: 'stalled', reason: refusal ? `${reason} ${refusal.reason}` : reason };
}
