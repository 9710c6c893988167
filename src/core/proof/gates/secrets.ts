import type { Step } from '../../journal/steps.ts';
import type { GateInput, ProofGate } from './gate.ts';

/** Scans the change for secrets. A finding does not fail the proof: it waits for a person (`../escalation.ts`). */
export const SECRETS_GATE: ProofGate = {
  appliesTo: 'change',
  next,
};

function next({ facts }: GateInput): Step | undefined {
  return facts.secrets ? undefined : { kind: 'scan' };
}
