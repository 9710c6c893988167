// `pawl check`: the proof alone, on one change.

import type { Ending } from '../../journal/ending.ts';
import { headOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { endWith } from '../../journal/steps.ts';
import { approvalRequest } from '../../proof/escalation.ts';
import { provenEnding } from '../../proof/met-ending.ts';
import type { RunKind } from './kind.ts';
import { nextJudgingStep, whyNotProven } from './outside.ts';

export const CHECK_KIND: RunKind = {
  next: (state) => nextJudgingStep(state) ?? endWith(endingOfCheck(state)),
  result: ({ spec }) => ({ checked: spec.outside?.kind === 'check' ? spec.outside.name : undefined }),
};

function endingOfCheck(state: RunState): Ending {
  const { judgement, changes } = headOf(state);
  if (changes.length === 0 && judgement?.green && !judgement.setback)
    return { outcome: 'met', reason: 'There is no change to judge, and the checks pass.' };
  const passed = judgement?.proven || judgement?.setback === 'no-verdict';
  const ending = passed ? (approvalRequest(state) ?? provenEnding(state)) : undefined;
  return ending ?? { outcome: 'failed', reason: whyNotProven(state) };
}
