import type { RequestError } from '@agentclientprotocol/sdk/unstable';
import type { AgentError } from '../../core/journal/agent.ts';
import { oneLine } from '../../core/shared/text.ts';

const AUTH_REQUIRED = -32000;

/**
 * ACP has an error code for a missing login, but none for a rate limit. Some agents use the HTTP status as the code.
 */
export function toAgentError({ code, message: said, data }: RequestError): AgentError {
  const { details } = Object(data);
  const message = oneLine(typeof details === 'string' ? `${said}: ${details}` : said, 500);
  if ([AUTH_REQUIRED, 401, 402, 403].includes(code)) return { kind: 'auth', message };
  return { kind: code === 429 ? 'rate-limit' : 'other', message };
}
