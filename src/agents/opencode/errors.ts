import type { AgentError } from '../../core/journal/agent.ts';
import { oneLine } from '../../core/shared/text.ts';
import { requestErrorKind } from '../shared/request-errors.ts';
import type { OpencodeError } from './protocol.ts';

export function toAgentError({ name, data }: OpencodeError): AgentError {
  const { statusCode, responseHeaders = {}, responseBody = '' } = data;
  const message = oneLine(data.message ?? name, 500);
  const kind = name === 'ProviderAuthError' ? 'auth' : requestErrorKind(statusCode, responseBody);
  if (kind !== 'rate-limit') return { kind, message };
  const retryAfterMs = delayIn(responseHeaders['retry-after'] ?? '');
  return retryAfterMs > 0 ? { kind: 'rate-limit', message, retryAfterMs } : { kind: 'rate-limit', message };
}

/** The header holds seconds or a date. */
function delayIn(header: string): number {
  return Math.ceil(/^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now());
}
