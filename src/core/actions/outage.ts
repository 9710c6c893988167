// How a loop's run waits for a forge that is down, so that a restart of the server does not need a person.

import type { ActionResult } from '../journal/action.ts';
import type { RunState } from '../journal/state.ts';

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;
const LONGEST_OUTAGE_MS = 15 * 60_000;

/** Whether the action is tried again if an outage caused `result`. A person who has just approved it is told at once. */
export function mayBeOutage(state: RunState, key: string, result: ActionResult): boolean {
  if ((result.status !== 'failed' && result.status !== 'unknown') || result.needsRebase) return false;
  const { assignment } = state.spec;
  const { actionPlan } = state.delivery;
  const isFromForge = assignment?.items.some(({ subject }) => subject && subject.type !== 'other');
  if (!assignment?.loop || !isFromForge || actionPlan?.approved) return false;
  const action = actionPlan?.actions.find((each) => each.key === key);
  // These two do not go to the forge, so once they have begun, their failure is their own.
  return action?.status !== 'started' || (action.kind !== 'command' && action.kind !== 'notify');
}

/** When to try an action again, if it ended with `result` while the forge was down. Undefined if the result stands. */
export function retryTimeInOutage(state: RunState, key: string, result: ActionResult, now: number): number | undefined {
  if (!mayBeOutage(state, key, result)) return undefined;
  const { rateLimit } = state.agents;
  const { since, times } = rateLimit?.isOutage ? rateLimit : { since: now, times: 0 };
  const retryAt = now + Math.min(FIRST_PAUSE_MS * 2 ** times, LONGEST_PAUSE_MS);
  return retryAt - since <= Math.min(LONGEST_OUTAGE_MS, state.spec.goal.maxWaitMs) ? retryAt : undefined;
}
