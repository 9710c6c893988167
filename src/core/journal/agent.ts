export type Role = 'build' | 'repair' | 'verify' | 'report' | 'plan' | 'judge' | 'tune';

/** Whether this role's changes to the worktree are kept. */
export function isEditingRole(role: Role): boolean {
  return role === 'build' || role === 'repair';
}

/** An MCP server: a program that speaks on stdio, or an address that speaks streamable HTTP or the older SSE. */
export type McpServer =
  | { command: string; args: string[]; env: Record<string, string> }
  | { url: string; headers: Record<string, string>; sse?: true };

/** A server in a .mcp.json. Such a file often holds tokens, so a run stores only where the server is. */
export interface McpReference {
  /** An absolute path. */
  file: string;
  /** A hash of the server as it was at the start of the run. */
  digest: string;
}

/** Spend since the last report. A field is absent when the agent did not say. */
export interface Spend {
  /** Output, and all input that was not read from a cache. */
  tokens?: number;
  costUsd?: number;
  /** The part of `costUsd` that is an estimate, for a model with no price. */
  estimatedUsd?: number;
  /** All input, `cachedTokens` included. No budget counts `inputTokens`, `cachedTokens` or `outputTokens`. */
  inputTokens?: number;
  /** The input that was read from a cache. */
  cachedTokens?: number;
  outputTokens?: number;
}

export function addSpend(sum: Spend, more: Spend): Spend {
  const total = { ...sum };
  for (const part of Object.keys(more) as (keyof Spend)[]) {
    if (more[part] !== undefined) total[part] = (total[part] ?? 0) + more[part];
  }
  return total;
}

/** Who pays for an agent, and what the agent can do, as told to the user at the start. */
export interface Account {
  /** Equal for all agents that share a rate limit. Never holds a secret. */
  id: string;
  /** With `subscription`, dollar amounts are what an API key would have been charged. */
  payer: 'key' | 'subscription' | 'unknown';
  /** Such as "the API key in ANTHROPIC_API_KEY". */
  paidBy: string;
  /** What the agent can read, write and reach when pawl does not confine it. */
  reach: string;
  /** Set if a token or cost budget cannot be enforced, and says why. */
  unmetered?: string;
  /** The variables that choose this account, which the CLI may take from settings that pawl cannot read. No secrets. */
  chosenBy?: Record<string, string>;
}

/** Why an agent could not work, from its CLI's structured events and never from what the model read or said. */
export type AgentError =
  | { kind: 'rate-limit'; message: string; retryAfterMs?: number }
  | { kind: 'auth'; message: string }
  | { kind: 'other'; message: string };

/** How a call of an agent ended. */
export type CallEnd =
  | { kind: 'done' }
  | AgentError
  /** pawl ended the call because it ran too long, printed nothing for too long, or repeated a command. */
  | { kind: 'cut'; cause: 'timeout' | 'silent' | 'looping'; message: string }
  /** A budget or a stop ended the call, or pawl died during it. */
  | { kind: 'aborted' };

/** An answer counts if the call ended well, or if only a budget or a stop ended it after the answer was given. */
export function answerCounts(end: CallEnd): boolean {
  return end.kind === 'done' || end.kind === 'aborted';
}

/** Null, never 0, where nothing was reported. */
export interface Usage {
  tokens: number | null;
  costUsd: number | null;
  /** The part of `costUsd` that is an estimate, if any is. */
  estimatedUsd?: number;
}

export const NO_USAGE: Usage = { tokens: null, costUsd: null };

/** A smaller difference between two sums of the same reports is a rounding error. */
const LEAST_AMOUNT = 1e-6;

export function addUsage(usage: Usage, { tokens, costUsd, estimatedUsd = 0 }: Spend): Usage {
  const estimated = roundDollars((usage.estimatedUsd ?? 0) + estimatedUsd);
  return {
    tokens: tokens === undefined ? usage.tokens : (usage.tokens ?? 0) + tokens,
    costUsd: costUsd === undefined ? usage.costUsd : roundDollars((usage.costUsd ?? 0) + costUsd),
    ...(estimated >= LEAST_AMOUNT && { estimatedUsd: estimated }),
  };
}

export function asSpend({ tokens, costUsd, estimatedUsd }: Usage): Spend {
  return { tokens: tokens ?? undefined, costUsd: costUsd ?? undefined, estimatedUsd };
}

/**
 * The usage in `whole` that is not yet in `counted`. If `whole` shows less, it is incomplete, and nothing is
 * subtracted.
 */
export function uncounted(whole: Usage, counted: Usage): Spend | undefined {
  const gap = (part: keyof Usage): number | undefined => {
    const more = roundDollars((whole[part] ?? 0) - (counted[part] ?? 0));
    return more >= LEAST_AMOUNT ? more : undefined;
  };
  const tokens = gap('tokens');
  const costUsd = gap('costUsd');
  return tokens || costUsd ? { tokens, costUsd, estimatedUsd: costUsd && gap('estimatedUsd') } : undefined;
}

/** Rounds to far less than a cent, so that 0.1 + 0.2 is 0.3. */
function roundDollars(amount: number): number {
  return Math.round(amount * 1e9) / 1e9;
}
