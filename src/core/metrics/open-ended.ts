// A goal with `--minimize` or `--maximize` has no target. It keeps each confirmed gain, and goes on until a limit.

import type { Goal } from '../goal/goal.ts';
import { bestOf, headOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';

export function isOpenEnded({ spec }: RunState): boolean {
  return spec.goal.metrics.some(({ openEnded }) => openEnded);
}

/** Whether the run has a gain that passed the whole proof, which it can deliver whenever it must end. */
export function hasProvenGain(state: RunState): boolean {
  return isOpenEnded(state) && Boolean(bestOf(state).judgement?.proven);
}

/** Whether the run looks for a further gain although its work is proven. A person's approval ends the search. */
export function wantsFurtherGain(state: RunState): boolean {
  return hasProvenGain(state) && Boolean(headOf(state).judgement?.proven) && headOf(state).cause !== 'approval';
}

/** The goal of a run that has its gain, and goes on for another reason. The gain must hold, and need not grow. */
export function withSearchEnded(goal: Goal): Goal {
  return { ...goal, metrics: goal.metrics.map(({ openEnded: _, ...metric }) => metric) };
}
