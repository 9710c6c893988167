import { isAsGoodAsBest } from '../../checks/rank.ts';
import { passes } from '../../checks/result.ts';
import type { Step } from '../../journal/steps.ts';
import { checkPassedFeatures, featuresBase } from '../../run/subruns/passed-features.ts';
import { featuresWith } from '../../run/subruns/plan.ts';
import type { GateFailure, GateInput, ProofGate } from './gate.ts';

/** A plan's passed features must still pass, in any later work that could be delivered or built on. */
export const PASSED_FEATURES_GATE: ProofGate = {
  appliesTo: 'any',
  next,
  afterResume: ({ featuresClean = {} }) =>
    Object.values(featuresClean).every(passes) ? {} : { featuresClean: undefined },
};

function next({ state, head, assessment }: GateInput): Step | GateFailure | undefined {
  const isFinal = assessment.green && featuresWith(state, 'open').length === 0;
  const willBeKept = head.by === 'person' || isAsGoodAsBest(state, assessment.score);
  if (!isFinal && !(willBeKept && head.tree !== featuresBase(state)?.tree)) return undefined;
  const found = checkPassedFeatures(state);
  return found && 'broken' in found ? { setback: 'features', failures: found.broken } : found;
}
