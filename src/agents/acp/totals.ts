import type { PromptResponse } from '@agentclientprotocol/sdk/unstable';
import type { AgentEvent } from '../adapter.ts';
import type { TokenUse } from '../shared/prices.ts';

/** What the bridge has learnt of a session's spend so far. Only pawl's own process has the prices. */
export interface Totals {
  type: 'totals';
  use?: TokenUse;
  costUsd?: number;
  model?: string;
}

export type BridgeEvent = AgentEvent | Totals;

/** Agents differ on whether input includes what was read from a cache. Totals all do, but some leave out thinking. */
export function totalsIn({ usage }: PromptResponse): Totals[] {
  if (!usage) return [];
  const output = usage.outputTokens + (usage.thoughtTokens ?? 0) || 0;
  const cacheRead = usage.cachedReadTokens ?? 0;
  const cacheWrite = usage.cachedWriteTokens ?? 0;
  const all = Math.max(usage.totalTokens, usage.inputTokens + output || 0);
  const use = { fresh: Math.max(0, all - output - cacheRead - cacheWrite), cacheRead, cacheWrite, output };
  return Object.values(use).every((tokens) => tokens >= 0) ? [{ type: 'totals', use }] : [];
}

/** The model that a new session names, in either of the protocol's two ways. */
export function modelIn(session: object): string | undefined {
  const { models, configOptions } = Object(session);
  const option = Array.isArray(configOptions) && configOptions.find((each) => each?.category === 'model');
  const model = option?.currentValue ?? models?.currentModelId;
  return typeof model === 'string' ? model : undefined;
}
