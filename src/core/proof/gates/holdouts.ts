import type { Checkpoint } from '../../journal/checkpoint.ts';
import { factsOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import type { Step } from '../../journal/steps.ts';
import { formatList } from '../../shared/text.ts';
import { count } from '../../shared/units.ts';
import type { GateEvidence, GateFailure, GateInput, ProofGate } from './gate.ts';
import { NOT_REACHED } from './gate.ts';

/** The checks that no editing agent sees must pass too. */
export const HOLDOUTS_GATE: ProofGate<'holdouts'> = {
  appliesTo: 'whole',
  next,
  afterResume: ({ failedHoldouts }) => (failedHoldouts?.length ? { failedHoldouts: undefined } : {}),
  evidence: { part: 'holdouts', label: 'holdouts', position: 4, describe },
};

function next({ state, facts }: GateInput): Step | GateFailure | undefined {
  if (state.spec.goal.holdouts.length > 0 && !facts.failedHoldouts) return { kind: 'holdouts' };
  if (!facts.failedHoldouts?.length) return undefined;
  return { setback: 'holdout', failures: [{ check: 'holdout', kind: 'holdout', message: 'A hidden check failed.' }] };
}

function describe(state: RunState, checkpoint: Checkpoint): GateEvidence {
  const { failedHoldouts } = factsOf(state, checkpoint);
  const { goal } = state.spec;
  if (goal.holdouts.length === 0) return { status: 'none', detail: 'The goal has none.' };
  if (!failedHoldouts) return NOT_REACHED;
  if (failedHoldouts.length === 0)
    return { status: 'passed', detail: `${count(goal.holdouts.length, 'holdout')} passed.` };
  return {
    status: 'failed',
    detail: `Of ${goal.holdouts.length}, number ${formatList(failedHoldouts.map((index) => String(index + 1)))} failed.`,
  };
}
