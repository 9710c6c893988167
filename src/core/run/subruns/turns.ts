import type { RunState } from '../../journal/state.ts';

/** The run's `own` turns, plus those of every feature and of the winning candidate. */
export function turnsIn(state: RunState, own: number): number {
  const counted = state.subruns.children.filter(
    ({ kind, number }) => kind === 'feature' || (kind === 'candidate' && number === state.subruns.choice?.winner),
  );
  return counted.reduce((sum, { result }) => sum + (result?.turns ?? 0), own);
}
