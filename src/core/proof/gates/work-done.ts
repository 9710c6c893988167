import { assess } from '../../checks/assessment.ts';
import { passes } from '../../checks/result.ts';
import type { Checkpoint } from '../../journal/checkpoint.ts';
import { greenAtStart, headOf, lastTurnCall, openQuestion, scoreContextOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { awaitsAgent } from '../../landing/rebase.ts';
import { featuresWith } from '../../run/subruns/plan.ts';
import type { GateFailure, GateInput, ProofGate } from './gate.ts';

/** The checks must pass, and the agent must have finished. The gates after this one see only such work. */
export const WORK_DONE_GATE: ProofGate = {
  appliesTo: 'any',
  next,
};

function next({ state, head, facts, assessment }: GateInput): GateFailure | undefined {
  if (!assessment.green) {
    const passedInWorktree = facts.clean && facts.worktree && assess(scoreContextOf(state, head), facts.worktree).green;
    return passedInWorktree ? { setback: 'clean' } : {};
  }
  return hasWorkLeft(state, head) ? {} : undefined;
}

export function hasWorkLeft(state: RunState, head: Checkpoint): boolean {
  const { goal, origin, assignment, parent } = state.spec;
  if (openQuestion(state) || wasInterrupted(state) || isUntriedFeature(state) || awaitsAgent(state)) return true;
  if (goal.verifier === null && leavesRevisionUndone(state, head)) return true;
  // Checks that passed all along say nothing about the goal, so with a verifier or a request there is still work to do.
  if (head.tree === origin.tree) return goal.verifier !== null || Boolean(assignment?.asks);
  return !parent?.partial && featuresWith(state, 'open').length > 0;
}

const ABOUT_THE_MESSAGE =
  /\bcommit(['’]s)?[ -](message|subject|title|body|trailer)|\b(reword the|conventional) commit/i;

/** Only a verifier can say that a revision needs nothing. A new message meets only one that asks for it. */
function leavesRevisionUndone({ steering }: RunState, head: Checkpoint): boolean {
  const { revision, notes } = steering;
  if (revision?.green?.tree !== head.tree) return false;
  const mayReword = !revision.isFollowUp && ABOUT_THE_MESSAGE.test(notes[revision.note] ?? '');
  return !mayReword || revision.green.commit === head.commit;
}

/** If the checks passed from the start and the builder did not finish its turn, there is nothing to review yet. */
function wasInterrupted(state: RunState): boolean {
  const head = headOf(state);
  return (
    (greenAtStart(state) || state.steering.revision?.green !== undefined) &&
    head.cause === 'turn' &&
    !head.by &&
    head.touched.length > 0 &&
    lastTurnCall(state)?.end?.kind !== 'done'
  );
}

/** A feature whose check passed from the start needs an agent's finished turn, unless it was marked as done. */
function isUntriedFeature(state: RunState): boolean {
  const { parent } = state.spec;
  const { choice } = state.subruns;
  const { baseline } = state.work;
  if (parent?.claimedDone) return false;
  if (!parent?.partial || parent.kind === 'helper' || !baseline?.[0] || !passes(baseline[0])) return false;
  return headOf(state).by === 'candidate' ? choice?.by === 'score' : lastTurnCall(state)?.end?.kind !== 'done';
}
