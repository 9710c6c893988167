import type { AgentError } from '../../core/journal/agent.ts';
import { oneLine } from '../../core/shared/text.ts';
import type { OpencodeError } from './protocol.ts';

/** Anthropic reports missing credit with HTTP 400, and OpenAI with 429, so the status alone does not tell. */
const NO_CREDIT = /credit balance is too low|"insufficient_quota"/;

export function toAgentError({ name, data }: OpencodeError): AgentError {
  const { statusCode = 0, responseHeaders = {}, responseBody = '' } = data;
  const message = oneLine(data.message ?? name, 500);
  const refused = name === 'ProviderAuthError' || [401, 402, 403].includes(statusCode);
  if (refused || NO_CREDIT.test(responseBody)) return { kind: 'auth', message };
  if (statusCode !== 429) return { kind: 'other', message };
  const retryAfterMs = delayIn(responseHeaders['retry-after'] ?? '');
  return retryAfterMs > 0 ? { kind: 'rate-limit', message, retryAfterMs } : { kind: 'rate-limit', message };
}

/** The header holds seconds or a date. */
function delayIn(header: string): number {
  return Math.ceil(/^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now());
}
