import type { PromptResponse } from '@agentclientprotocol/sdk/unstable';
import type { AgentEvent } from '../adapter.ts';
import type { TokenUse } from '../shared/prices.ts';

/**
 * A session's spend so far, as the bridge sees it. The main process turns tokens into cost, since it has the prices.
 */
export interface SessionTotals {
  type: 'totals';
  use?: TokenUse;
  costUsd?: number;
  model?: string;
}

export type BridgeEvent = AgentEvent | SessionTotals;

/**
 * Agents differ on whether `inputTokens` includes cache reads. `totalTokens` always does, but some agents leave
 * thinking tokens out of it.
 */
export function totalsIn({ usage }: PromptResponse): SessionTotals[] {
  if (!usage) return [];
  const output = usage.outputTokens + (usage.thoughtTokens ?? 0) || 0;
  const cacheRead = usage.cachedReadTokens ?? 0;
  const cacheWrite = usage.cachedWriteTokens ?? 0;
  const all = Math.max(usage.totalTokens, usage.inputTokens + output || 0);
  const use = { fresh: Math.max(0, all - output - cacheRead - cacheWrite), cacheRead, cacheWrite, output };
  return Object.values(use).every((tokens) => tokens >= 0) ? [{ type: 'totals', use }] : [];
}

/** The model of a new session. ACP has two fields in which an agent can name it. */
export function modelIn(session: object): string | undefined {
  const { models, configOptions } = Object(session);
  const option = Array.isArray(configOptions) && configOptions.find((each) => each?.category === 'model');
  const model = option?.currentValue ?? models?.currentModelId;
  return typeof model === 'string' ? model : undefined;
}
