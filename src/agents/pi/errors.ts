// pi reports a failed request only as text, in the words of each provider's library.
import type { AgentError } from '../../core/journal/agent.ts';
import { oneLine } from '../../core/shared/text.ts';
import { requestErrorKind } from '../shared/request-errors.ts';

/** `401 {…}`, `OpenAI API error (401): …`, or Google's `{"error":{"code":401,…`. */
const STATUS = /^(\d{3})\b|^[\w ]+ \((\d{3})\):|"code\\?": ?(\d{3})\b/;
const PLAN_LIMIT = /^You have hit your ChatGPT usage limit/;
const NO_LOGIN = /^(No API key|Provider is not configured|Authentication failed for|OAuth refresh failed)/;

export function toAgentError(text: string): AgentError {
  const message = oneLine(text, 500);
  if (NO_LOGIN.test(text)) return { kind: 'auth', message };
  const status = PLAN_LIMIT.test(text) ? 429 : Number(STATUS.exec(text)?.slice(1).find(Boolean));
  const kind = requestErrorKind(status, text);
  const minutes = Number(/Try again in ~(\d+) min/.exec(text)?.[1]);
  return kind === 'rate-limit' && minutes > 0 ? { kind, message, retryAfterMs: minutes * 60_000 } : { kind, message };
}

/** Reads a line of stderr, which is where pi says that it has no login to begin with. */
export function startError(line: string): AgentError | undefined {
  if (!NO_LOGIN.test(line)) return undefined;
  return { kind: 'auth', message: `${oneLine(line, 300)} Set the provider's key, or run \`pi\` and type /login.` };
}
