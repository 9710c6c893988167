import type { Account, AgentError } from '../core/journal/agent.ts';
import type { Adapter, AgentEvent, AgentNeeds, CallRequest, Conversation, SpendReader } from './adapter.ts';
import { accountId, PROVIDER_KEYS } from './shared/login-status.ts';
import { writeServersFile } from './shared/mcp-servers.ts';

/** Any command as an agent. docs/reference/running/agents.md has the protocol. */
export const cmd: Adapter = {
  // The JSON must not start a line. Otherwise an agent that echoes its prompt would seem to report that it is blocked.
  howToBlock:
    'Print this on a line of its own and exit: {"type":"result","value":{"blocked":"what you need, and why"}}',
  howToGiveMessage: 'Print it on a line of its own, as {"type":"result","value":{"message":"the message"}}.',
  howToAnswer: 'Print your answer on one line, as {"type":"result","value":ANSWER}.',
  needs: (): AgentNeeds => ({
    state: [],
    settings: [],
    logins: [],
    variables: PROVIDER_KEYS,
  }),
  account: async (command: string | undefined): Promise<Account> => ({
    id: accountId('cmd', command),
    payer: 'unknown',
    paidBy: 'whatever the command uses',
    reach: 'it can do whatever you can',
    unmetered: 'token and cost budgets hold only if the command prints usage lines',
  }),
  start: async ({ argument = '', scratch, mcp = {} }: CallRequest): Promise<Conversation> => ({
    command: argument,
    env: { PAWL_MCP_CONFIG: writeServersFile(scratch, Object.entries(mcp)) },
    trail: { words: ['"usage"'] },
    read,
  }),
  recount: async (): Promise<SpendReader> => ({ read }),
};

function read(message: Record<string, unknown>): AgentEvent[] | undefined {
  if (message.type === 'result' && 'value' in message) return [{ type: 'answer', value: message.value }];
  if (message.type === 'error' && typeof message.kind === 'string')
    return [{ type: 'error', error: toAgentError(message) }];
  if (message.type !== 'usage') return undefined;
  const input = amount(message.inputTokens);
  const output = amount(message.outputTokens);
  const costUsd = amount(message.costUsd);
  const tokens = input === undefined && output === undefined ? undefined : Math.round((input ?? 0) + (output ?? 0));
  if (tokens === undefined && costUsd === undefined) return undefined;
  const inputTokens = input && Math.round(input);
  const outputTokens = output && Math.round(output);
  return [{ type: 'spend', spend: { tokens, costUsd, inputTokens, outputTokens } }];
}

/** Ignores a negative amount, because it would give the agent more budget. */
function amount(value: unknown): number | undefined {
  return typeof value === 'number' && value >= 0 && value <= Number.MAX_SAFE_INTEGER ? value : undefined;
}

function toAgentError({ kind, message: given, retryAfterMs }: Record<string, unknown>): AgentError {
  const message = typeof given === 'string' && given ? given : `the agent reported an error of kind "${kind}"`;
  if (kind === 'rate-limit') return { kind, message, retryAfterMs: amount(retryAfterMs) };
  return { kind: kind === 'auth' ? 'auth' : 'other', message };
}
