import type { Checkpoint } from '../../journal/checkpoint.ts';
import { factsOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import type { Step } from '../../journal/steps.ts';
import { count } from '../../shared/units.ts';
import { plantableFiles } from '../reruns/faults.ts';
import type { GateEvidence, GateInput, ProofGate } from './gate.ts';

/** Plants a few faults in the changed lines, and asks whether the change's tests notice. This never fails. */
export const PLANTED_FAULTS_GATE: ProofGate<'planted-faults'> = {
  appliesTo: 'change',
  next,
  evidence: { part: 'planted-faults', label: 'planted faults', position: 7, describe },
};

function next({ state, facts }: GateInput): Step | undefined {
  return !facts.faults && plantableFiles(state).length > 0 ? { kind: 'plant-faults' } : undefined;
}

function describe(state: RunState, checkpoint: Checkpoint): GateEvidence | undefined {
  const { planted = [] } = factsOf(state, checkpoint).faults ?? {};
  if (planted.length === 0) return undefined;
  const survivors = planted
    .filter(({ noticed }) => !noticed)
    .map(({ file, line, before, after }) => `Not noticed: ${file}:${line}, \`${before}\` changed to \`${after}\`.`);
  const summary = `The tests for this change noticed ${planted.length - survivors.length} of ${count(planted.length, 'fault')} planted in its lines.`;
  return { status: survivors.length === 0 ? 'passed' : 'none', detail: [summary, ...survivors].join('\n') };
}
