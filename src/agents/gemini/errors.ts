// Gemini CLI's last event only repeats the server's text. The exit code gives the cause: the HTTP status modulo 256.
import type { AgentError } from '../../core/journal/agent.ts';
import { oneLine } from '../../core/shared/text.ts';

const NOT_SIGNED_IN = 41;
const LOGIN_HINT = 'Set GEMINI_API_KEY, or run `gemini` and sign in.';

/** `failure` is the result's error message, if any. Returns undefined if there is nothing to add to the exit code. */
export function errorForExit(code: number, failure: string | undefined): AgentError | undefined {
  if (code === NOT_SIGNED_IN) return { kind: 'auth', message: `Gemini CLI is not signed in. ${LOGIN_HINT}` };
  if (failure === undefined) return undefined;
  // What follows the bracket is advice for someone at a terminal.
  const message = oneLine(/^\[API Error: (.*)\]/s.exec(failure)?.[1] ?? failure, 500);
  const is = (...statuses: number[]): boolean => statuses.some((status) => status % 256 === code);
  // Google answers a wrong key with 400.
  if (is(401, 402, 403) || (is(400) && /^API key (not valid|expired)/.test(message))) return { kind: 'auth', message };
  if (!is(429)) return { kind: 'other', message };
  const seconds = /(?:retry after|retry in) ([\d.]+)s\b/i.exec(failure)?.[1];
  if (!seconds) return { kind: 'rate-limit', message };
  return { kind: 'rate-limit', message, retryAfterMs: Math.ceil(Number(seconds) * 1000) };
}
