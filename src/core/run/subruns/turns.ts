import type { RunState } from '../../journal/state.ts';

/** `own` and those that went into the run's work elsewhere: every feature's, and the winning candidate's. */
export function turnsIn(state: RunState, own: number): number {
  const counted = state.subruns.children.filter(
    ({ kind, number }) => kind === 'feature' || (kind === 'candidate' && number === state.subruns.choice?.winner),
  );
  return counted.reduce((sum, { result }) => sum + (result?.turns ?? 0), own);
}
