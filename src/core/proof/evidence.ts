// The proof as people read it: one row for each gate that has evidence to show.

import type { Checkpoint } from '../journal/checkpoint.ts';
import type { Concern } from '../journal/concern.ts';
import type { RunState } from '../journal/state.ts';
import type { GateEvidence } from './gates/gate.ts';
import { GATES } from './gates/index.ts';

const ROWS = GATES.map(({ evidence }) => evidence)
  .filter((row) => row !== undefined)
  .sort((a, b) => a.position - b.position);

/** One part of the proof, and what pawl saw for it. */
export interface Evidence extends GateEvidence {
  part: (typeof ROWS)[number]['part'];
}

export const EVIDENCE_LABELS = Object.fromEntries(ROWS.map(({ part, label }) => [part, label])) as Record<
  Evidence['part'],
  string
>;

/** While a checkpoint has no ranking yet, the parts before the verifier's have passed. */
export function evidenceFor(
  state: RunState,
  checkpoint: Checkpoint,
  concerns: readonly Concern[] = checkpoint.judgement?.concerns ?? [],
): Evidence[] {
  return ROWS.flatMap(({ part, describe }) => {
    const evidence = describe(state, checkpoint, concerns);
    return evidence ? { part, ...evidence } : [];
  });
}
