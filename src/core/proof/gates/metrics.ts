import type { Assessment } from '../../checks/assessment.ts';
import { compareScores } from '../../checks/score.ts';
import type { Checkpoint } from '../../journal/checkpoint.ts';
import type { TreeFacts } from '../../journal/facts.ts';
import { bestOf, scoreContextOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import type { Step } from '../../journal/steps.ts';
import { isCutShort } from '../../metrics/samples.ts';
import { samplingNeed } from '../../metrics/sampling.ts';
import type { GateFailure, GateInput, ProofGate } from './gate.ts';

/** Samples each metric until its noise cannot decide the result. Without a target, only a gain gets any further. */
export const METRICS_GATE: ProofGate = {
  appliesTo: 'any',
  next,
  afterResume,
};

function next({ state, head, results, assessment }: GateInput): Step | GateFailure | undefined {
  const need = samplingNeed(scoreContextOf(state, head), results, assessment.checksPass);
  if (need) return { kind: 'sample', ...need };
  return bringsNoGain(state, head, assessment) ? { setback: 'no-gain' } : undefined;
}

function bringsNoGain(state: RunState, head: Checkpoint, { checksPass, score, metrics }: Assessment): boolean {
  const { tree, judgement: best } = bestOf(state);
  const at = state.spec.goal.metrics.findIndex(({ openEnded }) => openEnded);
  if (at === -1 || !best || !checksPass || head.tree === tree) return false;
  // A gain that a later gate sent back is being repaired, and the repair need not add to it.
  if (best.green && !best.proven) return false;
  const hasGain = (metrics[at]?.gap ?? 0) < (best.metrics?.[at]?.gap ?? 0);
  return !hasGain && compareScores(score, best.score) >= 0;
}

/** Samples that ended because too many had no value are taken again. */
function afterResume({ pairs }: TreeFacts): TreeFacts {
  if (!pairs) return {};
  return { pairs: Object.fromEntries(Object.entries(pairs).filter(([, taken]) => !isCutShort(taken))) };
}
