// What a failed request to a model means, for CLIs that work with many vendors.
import type { AgentError } from '../../core/journal/agent.ts';

/** Anthropic reports missing credit with HTTP 400, and OpenAI with 429, so the status alone does not tell. */
const NO_CREDIT = /credit balance is too low|"insufficient_quota"|exceeded your current quota.*platform\.openai\.com/s;
/** Google answers a wrong key with 400. */
const BAD_GOOGLE_KEY = /API key (not valid|expired)/;

/** `body` is what the server said. */
export function requestErrorKind(status: number | undefined, body: string): AgentError['kind'] {
  const refused = status === 401 || status === 402 || status === 403;
  if (refused || NO_CREDIT.test(body) || BAD_GOOGLE_KEY.test(body)) return 'auth';
  return status === 429 ? 'rate-limit' : 'other';
}
