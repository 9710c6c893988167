import type { Step } from '../../journal/steps.ts';
import type { GateInput, ProofGate } from './gate.ts';

/** Runs the checks without the change's new suppressions, and without its edits to files that serve only the tests. */
export const WITHOUT_AIDS_GATE: ProofGate = {
  appliesTo: 'change',
  next,
  concerns: ({ facts }) => facts.neededAids ?? [],
};

function next({ facts: { reading, neededAids } }: GateInput): Step | undefined {
  const hasAids = reading !== undefined && reading.suppressions.length + reading.support.length > 0;
  return hasAids && !neededAids ? { kind: 'undo-aids' } : undefined;
}
