// What the ending of a replay means.
import { resultOf } from '../result.ts';
import type { RunState } from '../state.ts';
import { oneLine } from '../text.ts';
import type { Trial } from './experiment.ts';
import type { Slot } from './replay.ts';

/** Undefined for one that was broken off, and so says nothing. */
export function trialOf(slot: Slot, state: RunState): Trial | undefined {
  const { outcome, reason, turns } = resultOf(state);
  if (outcome === null || outcome === 'stopped') return undefined;
  const halted = state.ending?.cause !== undefined || (outcome === 'needs-human' && state.limit !== undefined);
  const unusable = outcome === 'already-met' || (outcome === 'check-broken' && turns === 0);
  const result = outcome === 'met' ? 'passed' : halted ? 'halted' : unusable ? 'void' : 'failed';
  return { ...slot, run: state.id, result, reason: oneLine(reason, 300), turns, usage: state.usage };
}
