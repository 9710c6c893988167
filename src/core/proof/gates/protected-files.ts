import { isAsGoodAsBest } from '../../checks/rank.ts';
import type { CheckResult } from '../../checks/result.ts';
import type { Checkpoint } from '../../journal/checkpoint.ts';
import type { Concern } from '../../journal/concern.ts';
import { factsOf, greenAtStart } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import type { Step } from '../../journal/steps.ts';
import { checkStep } from '../../journal/steps.ts';
import { describeEdit } from '../../protect/describe-edit.ts';
import { formatList } from '../../shared/text.ts';
import { chooseOldTests } from '../reruns/old-tests.ts';
import { judgeTestEdits } from '../test-edits.ts';
import type { GateEvidence, GateFailure, GateInput, ProofGate } from './gate.ts';

/** Runs the protected files as they were at the start on the new code, and judges the edits by what then fails. */
export const PROTECTED_FILES_GATE: ProofGate<'protected-files'> = {
  appliesTo: 'any',
  next,
  concerns,
  evidence: { part: 'protected-files', label: 'protected files', position: 2, describe },
};

function next(input: GateInput): Step | GateFailure | undefined {
  const { state, head, facts, results, assessment } = input;
  if (facts.waived?.includes('tests') || !head.restored || !isWorthChecking(input)) return undefined;
  if (assessment.green && !facts.reading) return { kind: 'read-change' };
  const known = oldResults(input);
  const { worktree } = factsOf(state, head.restored);
  // A failure counts wherever it was seen. Only a pass needs the clean checkout.
  const refusal = judgeTestEdits(state, results, known ?? worktree ?? []).refusal;
  if (known || refusal) return refusal && { refusal };
  const chosen =
    assessment.green && facts.reading && !facts.oldTests ? chooseOldTests(state, facts.reading) : undefined;
  if (!chosen) return checkStep('restored', head.restored);
  return chosen.length > 0 ? { kind: 'run-old-tests' } : undefined;
}

/** The results of the old protected files on the new code: of all checks, or of the tests that the edits can affect. */
export function oldResults({ state, head, facts }: GateInput): CheckResult[] | undefined {
  const whole = head.restored && factsOf(state, head.restored).clean;
  return whole ?? (Array.isArray(facts.oldTests) ? facts.oldTests : undefined);
}

/** Failing work is checked only if it would become the best, and could have weakened what is frozen. */
function isWorthChecking({ state, head, assessment }: GateInput): boolean {
  if (assessment.green) return true;
  const mayWeaken = head.protectedEdits.some(({ kind, onlyAdds }) => kind !== 'test' || !onlyAdds);
  const hasFrozenTests = !greenAtStart(state) || state.spec.goal.checks.some(({ held }) => held);
  return mayWeaken && hasFrozenTests && isAsGoodAsBest(state, assessment.score);
}

function concerns(input: GateInput): Concern[] {
  return judgeTestEdits(input.state, input.results, oldResults(input) ?? []).concerns;
}

function describe(state: RunState, checkpoint: Checkpoint, raised: readonly Concern[]): GateEvidence {
  const { protectedEdits, judgement, restored } = checkpoint;
  const edits = protectedEdits.filter(
    ({ status, kind }) => status !== 'added' || kind === 'config' || kind === 'judge',
  );
  if (judgement?.refusal?.kind === 'protected') return { status: 'failed', detail: judgement.refusal.reason };
  if (edits.length === 0) return { status: 'passed', detail: 'No protected file was edited.' };
  const edited = `Edited: ${formatList(edits.map(describeEdit), 20)}.`;
  if (factsOf(state, checkpoint).waived?.includes('tests'))
    return { status: 'waived', detail: `${edited} A person approved.` };
  if (judgement?.green === false) return { status: 'pending', detail: edited };
  if (raised.some(({ kind }) => kind === 'changed-test' || kind === 'changed-check'))
    return { status: 'none', detail: `${edited} Not all of the old tests pass on the new code, which is a concern.` };
  const audited = restored ? 'The same tests pass without these edits.' : 'The start had no such tests to weaken.';
  return { status: 'passed', detail: `${edited} ${audited}` };
}
