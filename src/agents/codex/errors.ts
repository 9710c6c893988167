// Codex's error events have only a text, and no code. The patterns match the start of the text, which Codex wrote. The
// rest may quote a server.
import type { AgentError } from '../../core/journal/agent.ts';
import { oneLine } from '../../core/shared/text.ts';

const MINUTE_MS = 60_000;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: MINUTE_MS, h: 60 * MINUTE_MS, d: 1440 * MINUTE_MS };

const AUTH_ERRORS = [
  /^unexpected status 40[123]\b/,
  /^Missing environment variable/,
  /^Your access token could not be refreshed/,
  /^Quota exceeded/,
  /^Your workspace is out of credits/,
  /^To use Codex with your ChatGPT plan/,
];
const RATE_LIMIT_ERRORS = [
  /^You['’]ve hit your usage limit/,
  /^(exceeded retry limit, last status:|unexpected status) 429\b/,
  /^(stream disconnected before completion: )?rate limit (reached|exceeded)/i,
];

export function toAgentError(error: string): AgentError {
  const message = oneLine(error, 500);
  if (AUTH_ERRORS.some((pattern) => pattern.test(message))) return { kind: 'auth', message };
  if (!RATE_LIMIT_ERRORS.some((pattern) => pattern.test(message))) return { kind: 'other', message };
  const retryAfterMs = untilClockTime(message) ?? statedDelay(message);
  if (retryAfterMs === undefined) return { kind: 'rate-limit', message };
  return { kind: 'rate-limit', message, retryAfterMs };
}

/** If the `error` event announces a retry, returns the error that caused the retry. */
export function retriedError(error: string): AgentError | undefined {
  const cause = /^Reconnecting\.\.\. \S+ \((.*)\)$/s.exec(error)?.[1];
  return cause === undefined ? undefined : toAgentError(cause);
}

/** Reads "try again at 2:09 PM" (today) or "at Dec 28th, 2026 2:09 PM". Both are in local time, without seconds. */
function untilClockTime(message: string): number | undefined {
  const match = /try again at (?:(\w{3} \d+)\w\w, (\d{4}) )?(\d+):(\d\d) ([AP])M/i.exec(message);
  if (!match) return undefined;
  const [, day, year, hour, minute, half] = match;
  const reset = day ? new Date(`${day}, ${year}`) : new Date();
  const afternoonHours = half?.toUpperCase() === 'P' ? 12 : 0;
  reset.setHours((Number(hour) % 12) + afternoonHours, Number(minute) + 1, 0, 0);
  const wait = reset.getTime() - Date.now();
  return wait > 0 ? wait : undefined;
}

/** "try again in 1m30s", "in 250ms" or "in 2 days 3 hours". */
function statedDelay(message: string): number | undefined {
  const stated = /try again in ((?:[\d.]+ ?[a-z]+ ?)+)/i.exec(message)?.[1] ?? '';
  const parts = [...stated.matchAll(/([\d.]+) ?(ms|[smhd])/g)];
  const delay = parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
  return delay > 0 ? Math.ceil(delay) : undefined;
}
