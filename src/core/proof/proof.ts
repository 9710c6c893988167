// The way from a new checkpoint to its ranking: first the checks, then each gate of the proof.

import { assess } from '../checks/assessment.ts';
import { rankCheckpoint } from '../checks/rank.ts';
import { describeOversize } from '../goal/scope.ts';
import type { Ranking } from '../journal/checkpoint.ts';
import type { Decision } from '../journal/events.ts';
import { bestOf, factsOf, headOf, resultsOf, scoreContextOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { checkStep } from '../journal/steps.ts';
import { startUpOf } from '../run/subruns/plan.ts';
import type { ProofGate } from './gates/gate.ts';
import { GATES } from './gates/index.ts';

/** The next step that the latest checkpoint needs, or its ranking when it needs none. */
export function nextProofStep(state: RunState): Decision {
  const head = headOf(state);
  const best = bestOf(state).judgement;
  if (head.cause === 'rollback' && best)
    return record({ ...best, rank: 'level', progress: false, fixed: 0, broke: [] });
  const tooLarge = describeOversize(head.changes, state.spec.goal.budget);
  if (tooLarge) return record(rankCheckpoint(state, undefined, { refusal: { kind: 'size', reason: tooLarge } }));

  const facts = factsOf(state, head);
  const results = resultsOf(state, head);
  if (!results || (facts.stale && head.cause === 'turn')) {
    // What a plan's start-up script has put in the worktree is not on the branch, and must not count for the goal.
    return checkStep(state.work.baseline && startUpOf(state) ? 'clean' : 'turn', head);
  }

  const assessment = assess(scoreContextOf(state, head), results);
  for (const gate of GATES.filter(({ appliesTo }) => applies(appliesTo, state))) {
    const found = gate.next({ state, head, facts, results, assessment });
    if (found) return 'kind' in found ? found : record(rankCheckpoint(state, assessment, found));
  }
  return record(rankCheckpoint(state, assessment, { proven: true }));
}

function applies(appliesTo: ProofGate['appliesTo'], state: RunState): boolean {
  if (appliesTo === 'any') return true;
  if (state.spec.parent?.partial) return false;
  return appliesTo === 'whole' || headOf(state).tree !== state.spec.origin.tree;
}

function record(judgement: Ranking): Decision {
  return { kind: 'record', event: { type: 'judged', judgement } };
}
