// How a goal with `--minimize` or `--maximize` ends.

import type { Ending } from '../journal/ending.ts';
import { bestOf, headOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { endWith, rewindStep, type Step } from '../journal/steps.ts';
import { hasProvenGain } from '../metrics/open-ended.ts';
import { approvalRequest } from '../proof/escalation.ts';
import { provenEnding } from '../proof/met-ending.ts';

/** For a goal without a target, a limit is the normal end. Its result is the best gain that passed the proof. */
export function endWithBestGainOr(state: RunState, limit: Ending): Step {
  if (!hasProvenGain(state)) return endWith(limit);
  if (!headOf(state).judgement?.proven || headOf(state).tree !== bestOf(state).tree) {
    const hasWorktree = state.work.lease && !state.work.lease.stale;
    return hasWorktree ? rewindStep('rollback', bestOf(state)) : endWith(limit);
  }
  const met = provenEnding(state) as Ending;
  const why = limit.budget === 'turns' ? 'The turns ran out.' : limit.reason;
  return endWith(approvalRequest(state) ?? { ...met, reason: `${met.reason} ${why}` });
}
