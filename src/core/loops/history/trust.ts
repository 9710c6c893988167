// Trust in a loop: people's decisions on its results can lower its level, pause it, or make it ready for the next
// level.
import { count } from '../../shared/units.ts';
import { LEVELS, type Level, type LoopState, levelOf } from '../loop.ts';
import type { LoopRunStatus } from './run-status.ts';

const REJECTIONS_IN_A_ROW = 2;
const FAILURES_IN_A_ROW = 5;
/** The accepted results in a row that make a loop ready to leave a level. */
const ACCEPTED_TO_ADVANCE: Partial<Record<Level, number>> = { report: 5, assist: 10 };

/** Runs that have not ended, or whose ending says nothing about the quality of the loop's work. */
export const IGNORED_FOR_TRUST: readonly LoopRunStatus[] = [
  'open',
  'suspended',
  'capped',
  'stale',
  'excused',
  'stopped',
];

/**
 * A run that ended well or badly. `at` is its last change: for an accepted or rejected run, the time of that decision.
 */
export interface TrustResult {
  run: string;
  level: Level;
  status: LoopRunStatus;
  at: number;
}

/**
 * Lowers the level or pauses the loop after too many bad results. Returns the new state and a message. `results` are
 * newest first.
 */
export function lowerTrust(
  loop: { level: Level },
  state: LoopState,
  results: readonly TrustResult[],
  now: number,
): { state: LoopState; text: string } | undefined {
  if (state.paused) return undefined;
  const level = levelOf(loop, state);
  const since = Math.max(state.unpausedAt ?? 0, state.dropped?.at ?? 0);
  const recent = results.filter((result) => result.at > since && result.level === level);
  const judged = recent.filter(({ status }) => status === 'accepted' || status === 'rejected');
  const pause = (why: string): { state: LoopState; text: string } => {
    const text = `The loop was paused after ${why}.`;
    return { state: { ...state, paused: text }, text };
  };
  if (streak(judged, 'rejected') >= REJECTIONS_IN_A_ROW) {
    const why = `${REJECTIONS_IN_A_ROW} rejections in a row`;
    const to = LEVELS[LEVELS.indexOf(level) - 1];
    if (!to) return pause(why);
    const reason = `The loop was dropped from ${level} to ${to} after ${why}.`;
    return { state: { ...state, dropped: { to, from: loop.level, reason, at: now } }, text: reason };
  }
  return streak(recent, 'failed') >= FAILURES_IN_A_ROW ? pause(`${FAILURES_IN_A_ROW} failed runs in a row`) : undefined;
}

export interface Readiness {
  next: Level;
  ready: boolean;
  text: string;
}

/** How near a loop is to the next level. pawl never raises a level: a person does that in the loop's file. */
export function readiness(level: Level, results: readonly TrustResult[]): Readiness | undefined {
  const needed = ACCEPTED_TO_ADVANCE[level];
  const next = LEVELS[LEVELS.indexOf(level) + 1];
  if (!needed || !next) return undefined;
  const decided = results.filter(
    (result) => result.level === level && ['accepted', 'rejected', 'failed'].includes(result.status),
  );
  const earned = streak(decided, 'accepted');
  const text =
    earned >= needed
      ? `ready for ${next}: ${count(earned, 'result')} accepted in a row`
      : `${next} after ${needed - earned} more accepted in a row`;
  return { next, ready: earned >= needed, text };
}

function streak(results: readonly TrustResult[], status: LoopRunStatus): number {
  const broken = results.findIndex((result) => result.status !== status);
  return broken === -1 ? results.length : broken;
}
