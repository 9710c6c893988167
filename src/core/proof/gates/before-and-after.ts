import { countByKey, resultFor, testKey } from '../../checks/result.ts';
import type { Checkpoint } from '../../journal/checkpoint.ts';
import { factsOf, greenAtStart, resultsOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import type { Step } from '../../journal/steps.ts';
import { formatList } from '../../shared/text.ts';
import { count } from '../../shared/units.ts';
import type { GateEvidence, GateInput, ProofGate } from './gate.ts';
import { NOT_REACHED } from './gate.ts';

/** Where the checks passed from the start, tries the new tests on the base. This adds evidence, and never fails. */
export const BEFORE_AND_AFTER_GATE: ProofGate<'before-and-after'> = {
  appliesTo: 'change',
  next,
  evidence: { part: 'before-and-after', label: 'before and after', position: 6, describe },
};

function next({ state, head, facts }: GateInput): Step | undefined {
  const editsTests = head.protectedEdits.some(({ kind }) => kind === 'test');
  return greenAtStart(state) && editsTests && !facts.failOnBase ? { kind: 'try-new-tests' } : undefined;
}

/** Says whether any test shows a difference between the base and the change. */
function describe(state: RunState, checkpoint: Checkpoint): GateEvidence {
  if (checkpoint.judgement?.green === false) return NOT_REACHED;
  if (greenAtStart(state)) {
    const { failOnBase = [] } = factsOf(state, checkpoint);
    if (failOnBase.length > 0)
      return { status: 'passed', detail: `New tests fail on the base: ${formatList(failOnBase)}.` };
    return { status: 'none', detail: 'The checks passed before any work, and no new test fails on the base.' };
  }
  const now = resultsOf(state, checkpoint) ?? [];
  const turned = (state.work.baseline ?? []).flatMap((start) => {
    const passing = countByKey(resultFor(now, start.check), 'passed');
    return start.tests.filter((test) => test.status === 'failed' && passing.has(testKey(test)));
  });
  const what = turned.length > 0 ? count(turned.length, 'test') : 'The checks';
  return { status: 'passed', detail: `${what} failed on the base and ${turned.length === 1 ? 'passes' : 'pass'} now.` };
}
