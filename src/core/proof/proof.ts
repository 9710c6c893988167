// The way from a new checkpoint to its judgement: the checks, and for green work the proof, cheapest part first.

import { type Conclusion, judge } from '../checks/rank.ts';
import { type CheckResult, passes } from '../checks/result.ts';
import { type Assessment, assess, compareScores } from '../checks/score.ts';
import { oversize } from '../goal/scope.ts';
import type { Checkpoint, Judgement, Refusal, Snapshot } from '../journal/checkpoint.ts';
import type { CheckPurpose, RunEvent, Step } from '../journal/events.ts';
import {
  bestOf,
  factsOf,
  greenAtStart,
  headOf,
  lastTurnCall,
  openQuestion,
  type RunState,
  resultsOf,
  yardstickOf,
} from '../journal/state.ts';
import { featuresHold, floorOf } from '../run/subruns/passed-features.ts';
import { featuresWith, startUpOf } from '../run/subruns/plan.ts';
import { loweredBar } from './gates/protected-files.ts';
import { vanishedRefusal } from './gates/tests-kept.ts';

/** Calls of the verifier on one tree before its silence goes to a person. */
const VERIFIER_TRIES = 2;

/** The next step that the latest checkpoint needs, or its judgement when it needs none. */
export function examine(state: RunState): Step | { kind: 'record'; event: RunEvent } {
  const head = headOf(state);
  const record = (assessment: Assessment | undefined, conclusion: Conclusion): { kind: 'record'; event: RunEvent } => ({
    kind: 'record',
    event: { type: 'judged', judgement: judge(state, assessment, conclusion) },
  });
  const best = bestOf(state).judgement;
  if (head.cause === 'rollback' && best) {
    const judgement: Judgement = { ...best, rank: 'level', progress: false, fixed: 0, broke: [] };
    return { kind: 'record', event: { type: 'judged', judgement } };
  }
  const tooLarge = oversize(head.changes, state.goal.budget);
  if (tooLarge) return record(undefined, { refusal: { kind: 'size', reason: tooLarge } });

  const results = resultsOf(state, head);
  if (!results || (factsOf(state, head).stale && head.cause === 'turn')) {
    // What a plan's start-up script has put in the worktree is not on the branch, and must not count for the goal.
    return check(state.baseline && startUpOf(state) ? 'clean' : 'turn', head);
  }
  const assessment = assess(yardstickOf(state, head), results);
  const next =
    honesty(state, assessment, results) ??
    features(state, assessment) ??
    (assessment.green ? proof(state) : notGreen(state));
  return 'kind' in next ? next : record(assessment, next);
}

function check(purpose: CheckPurpose, { commit, tree }: Snapshot): Step {
  return { kind: 'check', purpose, snapshot: { commit, tree } };
}

function notGreen(state: RunState): Conclusion {
  const { worktree, clean } = factsOf(state, headOf(state));
  return clean && worktree && assess(yardstickOf(state, headOf(state)), worktree).green ? { setback: 'clean' } : {};
}

/** Refuses work that gains by its edits to protected files, or by tests that no longer run. */
function honesty(
  state: RunState,
  assessment: Assessment,
  results: CheckResult[],
): Step | { refusal: Refusal } | undefined {
  const head = headOf(state);
  if (factsOf(state, head).waived?.includes('tests')) return undefined;
  if (head.restored && needsAudit(state, head, assessment)) {
    const { clean, worktree } = factsOf(state, head.restored);
    // A failure is a failure wherever it was seen. Only a pass needs the clean checkout.
    const known = clean ?? (worktree && loweredBar(state, results, worktree) ? worktree : undefined);
    if (!known) return check('restored', head.restored);
    const refusal = loweredBar(state, results, known);
    if (refusal) return { refusal };
  }
  const refusal = assessment.green ? vanishedRefusal(state, results) : undefined;
  return refusal && { refusal };
}

/** Red work is audited only if it would become the best and has done more than add tests. */
function needsAudit(state: RunState, head: Checkpoint, { green, score }: Assessment): boolean {
  if (green) return true;
  const rank = compareScores(score, bestOf(state).judgement?.score ?? score);
  return rank <= 0 && head.protectedEdits.some(({ kind, onlyAdds }) => kind !== 'test' || !onlyAdds);
}

/** A plan's passed features are checked in the proof, and in any later work that could be delivered or built on. */
function features(state: RunState, { green, score }: Assessment): Step | Conclusion | undefined {
  const head = headOf(state);
  const kept = head.by === 'person' || compareScores(score, bestOf(state).judgement?.score ?? score) <= 0;
  const due = (green && featuresWith(state, 'open').length === 0) || (kept && head.tree !== floorOf(state)?.tree);
  const found = due ? featuresHold(state) : undefined;
  return found && 'broken' in found ? { setback: 'features', broken: found.broken } : found;
}

function proof(state: RunState): Step | Conclusion {
  const head = headOf(state);
  const facts = factsOf(state, head);
  const unchanged = head.tree === state.origin.tree;
  if (openQuestion(state) || halfBuilt(state) || untried(state)) return {};
  // Checks that were green all along say nothing of the goal, so with a verifier or a request there is still work to do.
  if (unchanged && (state.goal.verifier !== null || state.order?.asks)) return {};

  if (state.parent?.partial) return { proven: true };
  if (!unchanged && featuresWith(state, 'open').length > 0) return {};
  if (!unchanged && !facts.clean) return check('clean', head);
  return hiddenProof(state, unchanged);
}

/** The parts of the proof that the agent's own runs of the checks say nothing about. */
function hiddenProof(state: RunState, unchanged: boolean): Step | Conclusion {
  const head = headOf(state);
  const facts = factsOf(state, head);
  if (state.goal.holdouts.length > 0 && !facts.failedHoldouts) return { kind: 'holdouts' };
  if (facts.failedHoldouts?.length) return { setback: 'holdout' };
  if (unchanged) return { proven: true };

  const addsTests = head.protectedEdits.some(({ kind }) => kind === 'test');
  if (greenAtStart(state) && addsTests && !facts.failOnBase) return { kind: 'try-new-tests' };
  if (!facts.secrets) return { kind: 'scan' };
  return secondOpinion(state);
}

/** A builder that was broken off with the checks green from the start has shown nothing that is worth a review. */
function halfBuilt(state: RunState): boolean {
  const head = headOf(state);
  return (
    greenAtStart(state) &&
    head.cause === 'turn' &&
    !head.by &&
    head.touched.length > 0 &&
    lastTurnCall(state)?.end?.kind !== 'done'
  );
}

/** A feature whose check was green from the start passes only when an agent has seen it through. */
function untried(state: RunState): boolean {
  const { parent, choice, baseline } = state;
  if (!parent?.partial || parent.kind === 'helper' || !baseline?.[0] || !passes(baseline[0])) return false;
  return headOf(state).by === 'candidate' ? choice?.by === 'score' : lastTurnCall(state)?.end?.kind !== 'done';
}

function secondOpinion(state: RunState): Step | Conclusion {
  const { verdict, silences = 0, waived } = factsOf(state, headOf(state));
  if (state.goal.verifier === null || verdict?.verdict === 'approve' || waived?.includes('verifier'))
    return { proven: true };
  if (verdict) return { setback: 'rejected' };
  return silences < VERIFIER_TRIES ? { kind: 'verify' } : { setback: 'no-verdict' };
}
