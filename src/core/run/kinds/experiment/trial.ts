// Turns the ending of a replayed run into a trial's result.

import type { Usage } from '../../../journal/agent.ts';
import type { Trial } from '../../../journal/experiment.ts';
import { endingOf } from '../../../journal/selectors.ts';
import type { RunState } from '../../../journal/state.ts';
import { oneLine } from '../../../shared/text.ts';
import { buildRunResult } from '../../../views/result.ts';
import { spendByAgent } from '../../subruns/spend.ts';
import type { TrialSlot } from './replay.ts';

/**
 * The run's usage, or null for a unit that some agent did not report. Otherwise work that moves to that agent would
 * look like a saving. A verifier that reports nothing at all may be a script, so it is ignored.
 */
function wholeUsage(state: RunState): Usage {
  const shares = spendByAgent(state).filter(
    ({ role, usage }) => role !== 'verify' || usage.tokens !== null || usage.costUsd !== null,
  );
  const whole = (unit: 'tokens' | 'costUsd'): number | null =>
    shares.some(({ usage }) => usage[unit] === null) ? null : state.agents.usage[unit];
  const costUsd = whole('costUsd');
  return { ...(costUsd !== null && state.agents.usage), tokens: whole('tokens'), costUsd };
}

/** Undefined for a run that was stopped or has not ended, because it has no result. */
export function trialResult(slot: TrialSlot, state: RunState): Trial | undefined {
  const { outcome, reason, turns } = buildRunResult(state);
  if (outcome === null || outcome === 'stopped') return undefined;
  const halted =
    endingOf(state)?.cause !== undefined || (outcome === 'needs-human' && state.agents.rateLimit !== undefined);
  const unusable = outcome === 'already-met' || (outcome === 'check-broken' && turns === 0);
  let result: Trial['result'] = 'failed';
  if (outcome === 'met') result = 'passed';
  else if (halted) result = 'halted';
  else if (unusable) result = 'void';
  return { ...slot, run: state.id, result, reason: oneLine(reason, 300), turns, usage: wholeUsage(state) };
}
