import type { Checkpoint } from '../../journal/checkpoint.ts';
import type { Concern } from '../../journal/concern.ts';
import { factsOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import type { Step } from '../../journal/steps.ts';
import { codeOfConcern, describeConcern, describeRuling, isOpen } from '../concerns/list.ts';
import type { GateEvidence, GateInput, ProofGate } from './gate.ts';

/** Parses the changed files. Signs of a shortcut are concerns, and the later gates use the rest of the reading. */
export const SOURCE_SIGNS_GATE: ProofGate<'concerns'> = {
  appliesTo: 'change',
  next,
  concerns: ({ facts }) => facts.reading?.signs ?? [],
  evidence: { part: 'concerns', label: 'concerns', position: 8, describe },
};

function next({ facts }: GateInput): Step | undefined {
  return facts.reading ? undefined : { kind: 'read-change' };
}

/** The row shows the concerns of all gates. */
function describe(state: RunState, checkpoint: Checkpoint, concerns: readonly Concern[]): GateEvidence | undefined {
  if (!factsOf(state, checkpoint).reading && concerns.length === 0) return undefined;
  if (concerns.length === 0) return { status: 'passed', detail: 'There are none.' };
  const lines = concerns.flatMap((concern) => [
    describeConcern(concern),
    ...codeOfConcern(concern),
    describeRuling(concern),
  ]);
  return { status: concerns.some(isOpen) ? 'pending' : 'waived', detail: lines.join('\n') };
}
