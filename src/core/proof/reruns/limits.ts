// How much the proof may spend on reruns. Most limits are shares of the time that the checks take.

import type { RunState } from '../../journal/state.ts';
import { checksMs } from '../../limits/budget.ts';

/** Beside the baseline and the clean checkout, the whole suite runs this often for one tree, to gather evidence. */
export const WHOLE_RERUNS = 1;
export const MOST_FAULTS = 4;

/** At least `least` runs, and then more while they fit into `ms`, up to `most`. */
export interface Repeats {
  least: number;
  most: number;
  ms: number;
}

export function repeatsOnBase(state: RunState): Repeats {
  return { least: 1, most: 2, ms: allowance(state, 0.15, 1000) };
}

/** A test that is known or suspected to be flaky gets enough runs to show a failure of one time in five. */
export function repeatsOnChange(state: RunState, isSuspect: boolean): Repeats {
  return isSuspect
    ? { least: 5, most: 20, ms: allowance(state, 2, 20_000) }
    : { least: 2, most: 3, ms: allowance(state, 0.25, 1500) };
}

/** A new test may be about a hang, which the base still has. */
export function timeoutOnBaseMs(state: RunState): number {
  return Math.min(state.spec.goal.checkTimeoutMs, 2 * checksMs(state) + 10_000);
}

export function plantingMs(state: RunState): number {
  return Math.min(120_000, allowance(state, 0.2, 1500));
}

/** Tests that take longer than this get no planted faults. */
export function slowestForPlantingMs(state: RunState): number {
  return Math.min(120_000, allowance(state, 0.25, 4000));
}

/** Whether one more run fits, if it takes as long as the average of those before it. */
export function mayRepeat({ least, most, ms }: Repeats, times: readonly number[]): boolean {
  const spent = times.reduce((sum, time) => sum + time, 0);
  return times.length < least || (times.length < most && spent + spent / times.length <= ms);
}

function allowance(state: RunState, share: number, leastMs: number): number {
  const leftMs = state.spec.goal.budget.timeMs - state.time.workedMs;
  return Math.min(leftMs / 4, Math.max(leastMs, share * checksMs(state)));
}
