// What a run leaves in the user's repository when it ends.

import type { Ending } from '../journal/ending.ts';
import { kindOf, onlyJudges } from '../journal/run-kind.ts';
import { bestOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { branchTip } from '../proof/held-back.ts';

/** A child's work goes to its parent. A loop that runs all day must not leave a branch for every run without a change. */
export function getsBranch(state: RunState, ending: Ending): boolean {
  if (state.spec.parent || state.spec.landing || onlyJudges(state.spec)) return false;
  // The branch keeps the proven work until its rebase is proven too.
  if (state.rebase.current && !bestOf(state).judgement?.proven) return false;
  if (state.spec.assignment) return branchTip(state).changes.length > 0;
  return ending.outcome !== 'check-broken' || state.agents.calls.length > 0;
}

/** Whether the ref that keeps the run's base can go. Otherwise every report would leave one behind. */
export function releasesBase(state: RunState, ending: Ending): boolean {
  const { origin, fleet } = state.spec;
  return ending.outcome === 'reported' && !kindOf(state.spec).editsCode && !origin.uncommitted && !fleet;
}

/** The commits that the run's branch may point at without a person having moved it. */
export function ownCommitsOf({ work, rebase }: RunState): string[] {
  return [...work.checkpoints.map(({ commit }) => commit), ...rebase.formerCommits];
}
