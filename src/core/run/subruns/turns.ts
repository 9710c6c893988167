import type { RunState } from '../../journal/state.ts';

/** `own` and those that went into the run's work elsewhere: every feature's, and the winning candidate's. */
export function turnsIn({ children, choice }: RunState, own: number): number {
  const counted = children.filter(
    ({ kind, number }) => kind === 'feature' || (kind === 'candidate' && number === choice?.winner),
  );
  return counted.reduce((sum, { result }) => sum + (result?.turns ?? 0), own);
}
