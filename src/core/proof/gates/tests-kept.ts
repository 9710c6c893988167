import { countTests } from '../../checks/result.ts';
import type { Checkpoint } from '../../journal/checkpoint.ts';
import type { Concern } from '../../journal/concern.ts';
import { factsOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { count } from '../../shared/units.ts';
import { judgeVanishedTests } from '../vanished-tests.ts';
import type { GateEvidence, GateFailure, GateInput, ProofGate } from './gate.ts';
import { NOT_REACHED } from './gate.ts';
import { oldResults } from './protected-files.ts';

/** A test that is gone or skipped is a refusal if it was red at the start, and a concern if it was green. */
export const TESTS_KEPT_GATE: ProofGate<'tests-kept'> = {
  appliesTo: 'any',
  next,
  concerns,
  evidence: { part: 'tests-kept', label: 'no test lost', position: 3, describe },
};

function next(input: GateInput): GateFailure | undefined {
  const { state, facts, results, assessment } = input;
  if (facts.waived?.includes('tests') || !assessment.green) return undefined;
  const { refusal } = judgeVanishedTests(state, results, oldResults(input));
  return refusal && { refusal };
}

/** In work that fails, a test may be missing only because its file does not load yet. */
function concerns(input: GateInput): Concern[] {
  return input.assessment.green ? judgeVanishedTests(input.state, input.results, oldResults(input)).concerns : [];
}

function describe(state: RunState, checkpoint: Checkpoint, raised: readonly Concern[]): GateEvidence {
  const atStart = countTests(state.work.baseline, 'passed') + countTests(state.work.baseline, 'failed');
  const { judgement, releasedTests } = checkpoint;
  if (atStart === 0) return { status: 'none', detail: 'No test was seen by name at the start.' };
  if (factsOf(state, checkpoint).waived?.includes('tests'))
    return { status: 'waived', detail: 'A person approved the change to the tests.' };
  if (judgement?.refusal?.kind === 'vanished') return { status: 'failed', detail: judgement.refusal.reason };
  if (judgement?.green === false || judgement?.refusal) return NOT_REACHED;
  if (raised.some(({ kind }) => kind === 'removed-test'))
    return { status: 'none', detail: 'Not all of the tests from the start still run, which is a concern.' };
  const except = releasedTests?.length ? ', but for those in unprotected files' : '';
  return { status: 'passed', detail: `The ${count(atStart, 'test')} seen at the start still ran${except}.` };
}
