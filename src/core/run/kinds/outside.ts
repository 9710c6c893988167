// What a check and a conversation share: both prove work that is made elsewhere, and undo none of it.

import type { Failure } from '../../checks/result.ts';
import { needsDiagnosis } from '../../diagnosis/need.ts';
import type { Decision } from '../../journal/events.ts';
import { factsOf, headOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { rewindStep } from '../../journal/steps.ts';
import { nextProofStep } from '../../proof/proof.ts';
import { SETBACKS } from '../../proof/setbacks.ts';
import { oneLine } from '../../shared/text.ts';
import { count } from '../../shared/units.ts';

/** The next step toward a ranking of the latest work. Undefined once it has one. */
export function nextJudgingStep(state: RunState): Decision | undefined {
  const { unprotected, submitted } = state.work;
  if (unprotected) return rewindStep('unprotect', unprotected);
  // Newer work takes the place of work whose proof was interrupted.
  if (!headOf(state).judgement && (headOf(state).cause === 'start' || !submitted)) return nextProofStep(state);
  if (needsDiagnosis(state)) return { kind: 'diagnose' };
  return submitted && { kind: 'take-work', snapshot: submitted };
}

/** Why the latest work did not pass the proof. */
export function whyNotProven(state: RunState): string {
  const head = headOf(state);
  const { refusal, setback, failures = [], failing = 0 } = head.judgement ?? {};
  if (refusal) return refusal.reason;
  if (setback === 'rejected') {
    const reasons = factsOf(state, head).verdict?.reasons.map((reason) => oneLine(reason, 300)) ?? [];
    return `The checks pass, but the verifier rejects the change: ${reasons.join('; ')}`;
  }
  if (setback) return SETBACKS[setback].history;
  if (failing === 0) return 'Nothing has changed.';
  const old = failures.filter((failure) => failedAtStart(state, failure)).length;
  const onBase =
    old > 0 && head.changes.length > 0 ? `, and the base has ${old === failing ? 'the same' : `${old} of them`}` : '';
  return `The checks have ${count(failing, 'failure')}${onBase}.`;
}

function failedAtStart(state: RunState, { check, kind, test, group }: Failure): boolean {
  const atStart = state.work.checkpoints[0]?.judgement?.failures ?? [];
  return kind === 'test' && atStart.some((old) => old.check === check && old.test === test && old.group === group);
}
