// A run that changes code: it takes turns until its work passes the proof.

import { needsDiagnosis } from '../../diagnosis/need.ts';
import { weakensChecks } from '../../journal/checkpoint.ts';
import type { Decision } from '../../journal/events.ts';
import { bestOf, headOf, openQuestion } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import type { Step } from '../../journal/steps.ts';
import { endWith, rewindStep } from '../../journal/steps.ts';
import { nextRebaseStep } from '../../landing/rebase.ts';
import { overBudget, turnsUsed } from '../../limits/budget.ts';
import { nextRole } from '../../limits/roles.ts';
import { wantsFurtherGain } from '../../metrics/open-ended.ts';
import {
  approvalRequest,
  candidateApprovalRequest,
  personsEditsRequest,
  repeatedTestEdit,
} from '../../proof/escalation.ts';
import { provenEnding } from '../../proof/met-ending.ts';
import { nextProofStep } from '../../proof/proof.ts';
import { endWithBestGainOr } from '../search-ending.ts';
import { nextSubrunStep } from '../subruns/flow.ts';
import type { RunKind } from './kind.ts';
import { decideWithoutChange } from './no-change.ts';

export const GOAL_KIND: RunKind = {
  next,
};

function next(state: RunState): Decision {
  if (state.work.unprotected) return rewindStep('unprotect', state.work.unprotected);
  return headOf(state).judgement ? afterRanking(state) : nextProofStep(state);
}

function afterRanking(state: RunState): Decision {
  const head = headOf(state);
  const ofRebase = nextRebaseStep(state);
  if (ofRebase) return ofRebase;
  const disputed = candidateApprovalRequest(state);
  if (disputed) return endWith(disputed);
  if (weakensChecks(head.judgement)) return afterRefusal(state);
  if (needsDiagnosis(state)) return { kind: 'diagnose' };
  if (!state.work.confirmed && !head.judgement?.proven) return { kind: 'confirm' };

  const question = openQuestion(state);
  if (question)
    return endWithBestGainOr(state, { outcome: 'needs-human', reason: `The agent is blocked: ${question}` });
  const noChange = decideWithoutChange(state);
  if (noChange) return noChange;
  const led = head.cause === 'start' && head.judgement?.proven ? undefined : nextSubrunStep(state);
  if (led) return led;
  const turn: Step = { kind: 'turn', turn: turnsUsed(state) + 1, role: nextRole(state) };
  // A note that came during the last turn gets one more turn, if the budget allows.
  const unread =
    state.steering.notesGiven < state.steering.notes.length &&
    head.cause !== 'start' &&
    head.cause !== 'approval' &&
    !overBudget(state, turn);
  if (state.steering.notePending || unread || wantsFurtherGain(state)) return turn;
  // Work from which pawl took an edit out is not what the agent built. It counts only after the agent has seen it.
  const ending = isEditedByPawl(state) ? repeatedTestEdit(state) : (approvalRequest(state) ?? provenEnding(state));
  return ending ? endWith(ending) : turn;
}

/** A person who resumes instead of approving their own edit has asked for it to be undone. */
function isEditedByPawl(state: RunState): boolean {
  const { checkpoints } = state.work;
  const head = headOf(state);
  const made = checkpoints.findLastIndex(({ tree, cause }) => tree === head.tree && cause !== 'rollback');
  return checkpoints[made]?.cause === 'restore' && checkpoints[made - 1]?.by !== 'person';
}

function afterRefusal(state: RunState): Step {
  const theirs = personsEditsRequest(state);
  if (theirs) return endWith(theirs);
  const head = headOf(state);
  // Tests that a plan's features wrote are not this agent's additions, so they are not undone.
  const restored = (head.cause === 'turn' || head.cause === 'unprotect') && (head.sinceFeatures ?? head).restored;
  if (restored) return rewindStep('restore', restored, head.judgement?.refusal?.paths);
  return rewindStep('rollback', bestOf(state));
}
