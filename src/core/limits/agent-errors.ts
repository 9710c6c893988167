// Rules for an agent that cannot work: limits, logins and crashes.

import type { Ending } from '../journal/ending.ts';
import { callsOfAttempt } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { formatDuration } from '../shared/units.ts';

const FAILURES_IN_A_ROW = 3;
const LIMITS_IN_A_ROW = 30;
const FIRST_BACKOFF_MS = 15_000;
const LONGEST_BACKOFF_MS = 15 * 60_000;
const YEAR_MS = 365 * 86_400_000;

/** How long to wait for a rate limit. If the provider does not say, each limit in a row doubles the wait. */
export function limitWaitMs(state: RunState, retryAfterMs: number | undefined): number {
  const times = state.agents.rateLimit?.times ?? 0;
  if (retryAfterMs !== undefined) return Math.min(Math.max(retryAfterMs, times * 250), YEAR_MS);
  return Math.min(FIRST_BACKOFF_MS * 2 ** times, LONGEST_BACKOFF_MS);
}

/** How the run ends, if it has hit a rate limit that it should not wait for. */
export function limitEnding(state: RunState): Ending | undefined {
  const { rateLimit } = state.agents;
  const { goal } = state.spec;
  if (rateLimit?.until === undefined) return undefined;
  const facts = `The agent hit a rate limit that lifts in ${formatDuration(rateLimit.until - rateLimit.seenAt)}, at ${utc(rateLimit.until)}`;
  if (goal.onLimit === 'stop')
    return { outcome: 'agent-failed', cause: 'account', reason: `${facts}: ${rateLimit.message}` };
  if (rateLimit.until - rateLimit.since > goal.maxWaitMs) {
    return {
      outcome: 'needs-human',
      reason: `${facts}. pawl waits at most ${formatDuration(goal.maxWaitMs)}. ${rateLimit.message}`,
    };
  }
  if (rateLimit.times < LIMITS_IN_A_ROW) return undefined;
  return {
    outcome: 'needs-human',
    reason: `The agent hit a rate limit ${rateLimit.times} times in a row: ${rateLimit.message}`,
  };
}

function utc(at: number): string {
  return `${new Date(at).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

/** A failed login ends the run at once. Other failures end it after three in a row without progress. */
export function agentFailure(state: RunState): Ending | undefined {
  const calls = callsOfAttempt(state).filter(
    ({ role, end }) => role !== 'judge' && end?.kind !== 'rate-limit' && end?.kind !== 'aborted',
  );
  const last = calls.at(-1);
  if (last?.end?.kind === 'auth') {
    const who = last.role === 'verify' ? 'verifier' : 'agent';
    return {
      outcome: 'agent-failed',
      cause: 'login',
      reason: `The ${who} cannot sign in, or is out of credit: ${last.end.message}`,
    };
  }
  const failed = calls
    .slice(-FAILURES_IN_A_ROW)
    .filter(
      ({ role, end, checkpoint }) =>
        role !== 'verify' && end?.kind === 'other' && !state.work.checkpoints[checkpoint ?? -1]?.judgement?.progress,
    );
  if (failed.length < FAILURES_IN_A_ROW || last?.end?.kind !== 'other') return undefined;
  return {
    outcome: 'agent-failed',
    reason: `The agent failed ${FAILURES_IN_A_ROW} times in a row: ${last.end.message}`,
  };
}
