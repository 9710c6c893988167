import type { RunState } from '../journal/state.ts';
import { redChecks } from '../proof/reruns/fixed-tests.ts';

/** A child, a fix and a replay start from what a run has already looked at. Code from a fork gets nothing of the user's. */
export function needsDiagnosis(state: RunState): boolean {
  const { parent, assignment, origin } = state.spec;
  const { diagnosed, confirmed } = state.work;
  if (diagnosed || confirmed || parent || origin.fixes || assignment?.trial || assignment?.foreign) return false;
  return redChecks(state).length > 0;
}
