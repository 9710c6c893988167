import type { Assessment } from '../../checks/assessment.ts';
import { isAsGoodAsBest } from '../../checks/rank.ts';
import type { Checkpoint } from '../../journal/checkpoint.ts';
import { factsOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import type { Step } from '../../journal/steps.ts';
import { checkStep } from '../../journal/steps.ts';
import { formatList } from '../../shared/text.ts';
import { describeEdit, weakenedTestsRefusal } from '../weakened-tests.ts';
import type { GateEvidence, GateFailure, GateInput, ProofGate } from './gate.ts';

/** Refuses work that gains by its edits to protected files. The checks run again with those files restored. */
export const PROTECTED_FILES_GATE: ProofGate<'protected-files'> = {
  appliesTo: 'any',
  next,
  evidence: { part: 'protected-files', label: 'protected files', position: 2, describe },
};

function next({ state, head, facts, results, assessment }: GateInput): Step | GateFailure | undefined {
  if (facts.waived?.includes('tests') || !head.restored || !isWorthChecking(state, head, assessment)) return undefined;
  const { clean, worktree } = factsOf(state, head.restored);
  // A failure counts wherever it was seen. Only a pass needs the clean checkout.
  const restored = clean ?? (worktree && weakenedTestsRefusal(state, results, worktree) ? worktree : undefined);
  if (!restored) return checkStep('restored', head.restored);
  const refusal = weakenedTestsRefusal(state, results, restored);
  return refusal && { refusal };
}

/** Failing work is checked only if it would become the best, and has done more than add tests. */
function isWorthChecking(state: RunState, head: Checkpoint, { green, score }: Assessment): boolean {
  if (green) return true;
  return isAsGoodAsBest(state, score) && head.protectedEdits.some(({ kind, onlyAdds }) => kind !== 'test' || !onlyAdds);
}

function describe(state: RunState, checkpoint: Checkpoint): GateEvidence {
  const { protectedEdits, judgement, restored } = checkpoint;
  if (protectedEdits.length === 0) return { status: 'passed', detail: 'No protected file was edited.' };
  const edited = `Edited: ${formatList(protectedEdits.map(describeEdit), 20)}.`;
  if (factsOf(state, checkpoint).waived?.includes('tests'))
    return { status: 'waived', detail: `${edited} A person approved.` };
  if (judgement?.refusal?.kind === 'protected') return { status: 'failed', detail: judgement.refusal.reason };
  if (judgement?.green === false) return { status: 'pending', detail: edited };
  const audited = restored ? 'The same tests pass without these edits.' : 'The start had no such tests to weaken.';
  return { status: 'passed', detail: `${edited} ${audited}` };
}
