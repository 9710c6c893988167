// Finds the turns whose work was wasted, by a stall or a rollback.

import { isEditingRole } from '../../journal/agent.ts';
import { becomesBest } from '../../journal/checkpoint.ts';
import { endingOf } from '../../journal/selectors.ts';
import type { CallRecord, RunState } from '../../journal/state.ts';
import { NO_WASTE, sumOfWaste, type Waste } from './waste.ts';

function wasteIn(calls: readonly CallRecord[]): Waste {
  return calls
    .map(({ usage }) => ({ turns: 1, unmetered: Number(usage.costUsd === null), ...usage }))
    .reduce(sumOfWaste, NO_WASTE);
}

function wasRolledBack(state: RunState, at: number): boolean {
  const { checkpoints } = state.work;
  const kept = checkpoints.findIndex(({ judgement }, later) => later >= at && becomesBest(judgement));
  return checkpoints[kept]?.cause === 'rollback';
}

/** A stall wastes the turns after the last progress. A turn that was also rolled back counts only as a rollback. */
export function findWaste(family: readonly RunState[]): { stalls: Waste; rollbacks: Waste } {
  const stalled: CallRecord[] = [];
  const undone: CallRecord[] = [];
  for (const state of family) {
    const progress = state.work.checkpoints.findLastIndex(({ judgement }) => judgement?.progress);
    for (const call of state.agents.calls) {
      if (!isEditingRole(call.role) || call.checkpoint === undefined || call.end?.kind === 'rate-limit') continue;
      if (wasRolledBack(state, call.checkpoint)) undone.push(call);
      else if (endingOf(state)?.outcome === 'stalled' && call.checkpoint > progress) stalled.push(call);
    }
  }
  return { stalls: wasteIn(stalled), rollbacks: wasteIn(undone) };
}
