// Waiting for a rate limit, by a run itself or through its children.

import type { RateLimitWait } from '../../journal/child.ts';
import { openStep } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';

/** Once a candidate has passed, the run waits at most this long for the others' rate limit to lift. */
const WORTH_WAITING_MS = 60_000;

export function waitOf(state: RunState): RateLimitWait | undefined {
  const step = openStep(state);
  return step?.kind === 'wait'
    ? { until: step.until, message: state.agents.rateLimit?.message ?? '' }
    : state.subruns.childrenWait;
}

/** If all running features and candidates wait for a rate limit, the one that lifts first. `going` has their states. */
export function commonWait(state: RunState, running: readonly RunState[]): RateLimitWait | undefined {
  const waits = state.subruns.children
    .filter(({ kind, result }) => kind !== 'helper' && !result)
    .map(({ id }) => running.find((child) => child.id === id))
    .map((child) => child && waitOf(child));
  return waits.every((wait) => wait !== undefined) ? waits.sort((a, b) => a.until - b.until)[0] : undefined;
}

/** Whether a parent with these running children counts as working. A helper runs during its parent's own turn. */
export function isParentWorking(running: readonly { state: RunState; working: boolean }[]): boolean {
  return running.length === 0 || running.some(({ state, working }) => working || state.spec.parent?.kind === 'helper');
}

/** Whether a candidate has passed while all the others have a long wait for a rate limit. */
export function winnerKeptWaiting(state: RunState): boolean {
  return (
    openStep(state)?.kind === 'candidates' &&
    (state.subruns.childrenWait?.until ?? 0) - state.time.updatedAt > WORTH_WAITING_MS &&
    state.subruns.children.some(({ kind, result }) => kind === 'candidate' && result?.passed)
  );
}
