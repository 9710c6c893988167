// The way from a new checkpoint to its ranking: first the checks, then each gate of the proof.

import { assess } from '../checks/assessment.ts';
import { rankCheckpoint, rankUnresolved } from '../checks/rank.ts';
import { describeOutOfScope, describeOversize } from '../goal/scope.ts';
import { mayBuildSources } from '../goal/setup.ts';
import type { Ranking } from '../journal/checkpoint.ts';
import type { Concern } from '../journal/concern.ts';
import type { Decision } from '../journal/events.ts';
import { onlyJudges } from '../journal/run-kind.ts';
import { bestOf, factsOf, headOf, resultsOf, scoreContextOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { checkStep } from '../journal/steps.ts';
import { hasProvenGain } from '../metrics/open-ended.ts';
import { startUpOf } from '../run/subruns/plan.ts';
import { listConcerns } from './concerns/list.ts';
import type { ProofGate } from './gates/gate.ts';
import { GATES } from './gates/index.ts';

/** The next step that the latest checkpoint needs, or its ranking when it needs none. */
export function nextProofStep(state: RunState): Decision {
  const head = headOf(state);
  const best = bestOf(state).judgement;
  const repeatsGain = head.cause === 'turn' && head.tree === bestOf(state).tree && hasProvenGain(state);
  if ((head.cause === 'rollback' || repeatsGain) && best)
    return record({ ...best, rank: 'level', progress: false, fixed: 0, broke: [] });
  const tooLarge = describeOversize(head.changes, state.spec.goal.budget);
  if (tooLarge) return record(rankCheckpoint(state, undefined, { refusal: { kind: 'size', reason: tooLarge } }));

  const astray = state.spec.outside && describeOutOfScope(head.changes, state.spec.goal);
  if (astray) return record(rankCheckpoint(state, undefined, { refusal: { kind: 'scope', reason: astray } }));
  if (head.conflicts) return record(rankUnresolved(state, head.conflicts));
  const facts = factsOf(state, head);
  const results = resultsOf(state, head);
  if (!results || (facts.stale && head.cause === 'turn')) {
    return checkStep(startsOnCleanCheckout(state) ? 'clean' : 'turn', head);
  }

  const assessment = assess(scoreContextOf(state, head), results);
  for (const gate of applicableGates(state)) {
    const found = gate.next({ state, head, facts, results, assessment });
    if (found && 'kind' in found) return found;
    if (found)
      return record(rankCheckpoint(state, assessment, { ...found, ...(!found.refusal && concernsField(state)) }));
  }
  return record(rankCheckpoint(state, assessment, { proven: true, ...concernsField(state) }));
}

/** The concerns about the latest checkpoint. The list is complete once the gates before the verifier's have passed. */
export function findConcerns(state: RunState): Concern[] {
  const head = headOf(state);
  const facts = factsOf(state, head);
  const results = resultsOf(state, head);
  // A feature's work raises its concerns in the run that it is part of.
  if (!results || !applies('change', state)) return [];
  const input = { state, head, facts, results, assessment: assess(scoreContextOf(state, head), results) };
  return listConcerns(
    applicableGates(state).flatMap((gate) => gate.concerns?.(input) ?? []),
    facts,
  );
}

function concernsField(state: RunState): Pick<Ranking, 'concerns'> {
  const concerns = findConcerns(state);
  return concerns.length > 0 ? { concerns } : {};
}

/**
 * Most goals that are met are met in one turn, so the first turn's work, and rebased work, skips the run in the agent's worktree. And what
 * a plan's start-up script has put in the worktree is not on the branch, and must not count for the goal. What set-up has
 * built there is from older sources.
 */
function startsOnCleanCheckout(state: RunState): boolean {
  if (!state.work.baseline) return false;
  const isFirstWork = state.work.checkpoints.length === 2 && applies('change', state);
  if (state.rebase.current || onlyJudges(state.spec)) return true;
  return isFirstWork || startUpOf(state) !== undefined || mayBuildSources(state.spec.goal.setup);
}

function applicableGates(state: RunState): ProofGate<string>[] {
  return GATES.filter(({ appliesTo }) => applies(appliesTo, state));
}

function applies(appliesTo: ProofGate['appliesTo'], state: RunState): boolean {
  if (appliesTo === 'any') return true;
  if (state.spec.parent?.partial) return false;
  return appliesTo === 'whole' || headOf(state).tree !== state.spec.origin.tree;
}

function record(judgement: Ranking): Decision {
  return { kind: 'record', event: { type: 'judged', judgement } };
}
