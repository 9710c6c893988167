import { countTests } from '../../checks/result.ts';
import type { Checkpoint } from '../../journal/checkpoint.ts';
import { factsOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { count } from '../../shared/units.ts';
import { vanishedRefusal } from '../vanished-tests.ts';
import type { GateEvidence, GateFailure, GateInput, ProofGate } from './gate.ts';
import { NOT_REACHED } from './gate.ts';

/** Refuses passing work in which tests that ran at the start are gone or skipped. */
export const TESTS_KEPT_GATE: ProofGate<'tests-kept'> = {
  appliesTo: 'any',
  next,
  evidence: { part: 'tests-kept', label: 'no test lost', position: 3, describe },
};

function next({ state, facts, results, assessment }: GateInput): GateFailure | undefined {
  if (facts.waived?.includes('tests') || !assessment.green) return undefined;
  const refusal = vanishedRefusal(state, results);
  return refusal && { refusal };
}

function describe(state: RunState, checkpoint: Checkpoint): GateEvidence {
  const atStart = countTests(state.work.baseline, 'passed') + countTests(state.work.baseline, 'failed');
  const { judgement, releasedTests } = checkpoint;
  if (atStart === 0) return { status: 'none', detail: 'No test was seen by name at the start.' };
  if (factsOf(state, checkpoint).waived?.includes('tests'))
    return { status: 'waived', detail: 'A person approved the change to the tests.' };
  if (judgement?.refusal?.kind === 'vanished') return { status: 'failed', detail: judgement.refusal.reason };
  if (judgement?.green === false || judgement?.refusal) return NOT_REACHED;
  const except = releasedTests?.length ? ', but for those in unprotected files' : '';
  return { status: 'passed', detail: `The ${count(atStart, 'test')} seen at the start still ran${except}.` };
}
