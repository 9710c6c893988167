import type { Checkpoint } from '../../journal/checkpoint.ts';
import { factsOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import type { Step } from '../../journal/steps.ts';
import type { GateEvidence, GateFailure, GateInput, ProofGate } from './gate.ts';
import { NOT_REACHED } from './gate.ts';

/** A second agent, which did not write the change, must approve it. */
export const VERIFIER_GATE: ProofGate<'verifier'> = {
  appliesTo: 'change',
  next,
  afterResume: () => ({ silences: 0 }),
  evidence: { part: 'verifier', label: 'verifier', position: 5, describe },
};

/** After this many calls on one tree without a verdict, a person is asked. */
const VERIFIER_TRIES = 2;

function next({ state, facts }: GateInput): Step | GateFailure | undefined {
  const { verdict, silences = 0, waived } = facts;
  if (state.spec.goal.verifier === null || verdict?.verdict === 'approve' || waived?.includes('verifier'))
    return undefined;
  if (verdict) return { setback: 'rejected' };
  return silences < VERIFIER_TRIES ? { kind: 'verify' } : { setback: 'no-verdict' };
}

function describe(state: RunState, checkpoint: Checkpoint): GateEvidence {
  const { verdict, silences, waived } = factsOf(state, checkpoint);
  const { goal } = state.spec;
  if (goal.verifier === null) {
    const unchecked = goal.constraints.length > 0 ? ', so nobody answered for the constraints' : '';
    return { status: 'none', detail: `The goal has none${unchecked}.` };
  }
  if (waived?.includes('verifier')) return { status: 'waived', detail: 'A person approved in its place.' };
  if (!verdict) return silences ? { status: 'failed', detail: 'It gave no verdict.' } : NOT_REACHED;
  const answers = verdict.constraints.map(
    ({ constraint, kept, why }) => `"${constraint}" was ${kept ? 'kept' : 'broken'}: ${why}`,
  );
  const approved = verdict.verdict === 'approve';
  const detail = [approved ? 'It approved.' : 'It rejected the change.', ...verdict.reasons, ...answers].join('\n');
  return { status: approved ? 'passed' : 'failed', detail };
}
