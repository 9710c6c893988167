// How a loop's run waits for a forge that is down, so that a restart of the server does not need a person.

import type { ActionResult } from '../journal/action.ts';
import type { RunState } from '../journal/state.ts';

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;
const LONGEST_OUTAGE_MS = 15 * 60_000;

/**
 * When to try an action again, if it ended with `result` while the forge was down. Undefined if the result stands.
 * A person who has just approved the action is told at once.
 */
export function retryTimeInOutage(state: RunState, key: string, result: ActionResult, now: number): number | undefined {
  const { assignment, goal } = state.spec;
  const { actionPlan } = state.delivery;
  const action = actionPlan?.actions.find((each) => each.key === key);
  const subject = assignment?.items.find(({ id }) => id === action?.target)?.subject ?? assignment?.items[0]?.subject;
  if (result.status !== 'failed' && result.status !== 'unknown') return undefined;
  if (!assignment?.loop || !subject || subject.type === 'other' || actionPlan?.approved) return undefined;
  // These two do not go to the forge, so once they have begun, their failure is their own.
  if (action?.status === 'started' && (action.kind === 'command' || action.kind === 'notify')) return undefined;
  const { since = now, times = 0 } = state.agents.rateLimit ?? {};
  const retryAt = now + Math.min(FIRST_PAUSE_MS * 2 ** times, LONGEST_PAUSE_MS);
  return retryAt - since <= Math.min(LONGEST_OUTAGE_MS, goal.maxWaitMs) ? retryAt : undefined;
}
