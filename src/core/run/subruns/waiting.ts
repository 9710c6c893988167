// Waiting for a rate limit, by a run itself or through its children.

import type { Wait } from '../../journal/child.ts';
import type { RunState } from '../../journal/state.ts';

/** With a candidate proven, the others are given this long for a limit to lift. */
const WORTH_WAITING_MS = 60_000;

export function waitOf({ step, limit, childrenWait }: RunState): Wait | undefined {
  return step?.kind === 'wait' ? { until: step.until, message: limit?.message ?? '' } : childrenWait;
}

/** The first limit to lift, if all the features and candidates that have not ended wait for one. `going` has their states. */
export function commonWait({ children }: RunState, going: readonly RunState[]): Wait | undefined {
  const waits = children
    .filter(({ kind, result }) => kind !== 'helper' && !result)
    .map(({ id }) => going.find((child) => child.id === id))
    .map((child) => child && waitOf(child));
  return waits.every((wait) => wait !== undefined) ? waits.sort((a, b) => a.until - b.until)[0] : undefined;
}

/** Whether a parent is working, with these children going. A helper runs beside its parent's own turn. */
export function worksThrough(going: readonly { state: RunState; working: boolean }[]): boolean {
  return going.length === 0 || going.some(({ state, working }) => working || state.parent?.kind === 'helper');
}

/** One candidate has passed, and all the rest would keep it waiting. */
export function winnerKeptWaiting({ step, childrenWait, children, updatedAt }: RunState): boolean {
  return (
    step?.kind === 'candidates' &&
    (childrenWait?.until ?? 0) - updatedAt > WORTH_WAITING_MS &&
    children.some(({ kind, result }) => kind === 'candidate' && result?.passed)
  );
}
