import type { Spend } from '../core/agent.ts';
import type { AgentEvent } from './adapter.ts';

/** The tokens of one request, or a sum of them. No token is in two fields. */
export interface TokenUse {
  fresh: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

/** Dollars at list price, or undefined for a model that the table does not have. */
export type PriceOf = (model: string, use: TokenUse) => number | undefined;

export const NO_TOKENS: TokenUse = { fresh: 0, cacheRead: 0, cacheWrite: 0, output: 0 };

/** What a token budget counts. */
export function budgetTokens(use: TokenUse): number {
  return use.fresh + use.cacheWrite + use.output;
}

export function tokensSpent(use: TokenUse): Spend {
  const inputTokens = use.fresh + use.cacheRead + use.cacheWrite;
  return { tokens: budgetTokens(use), inputTokens, cachedTokens: use.cacheRead, outputTokens: use.output };
}

/** The sum or the difference, never below zero. */
export function combine(a: TokenUse, b: TokenUse, sign: 1 | -1): TokenUse {
  const of = (kind: keyof TokenUse): number => Math.max(0, a[kind] + sign * b[kind]);
  return { fresh: of('fresh'), cacheRead: of('cacheRead'), cacheWrite: of('cacheWrite'), output: of('output') };
}

/** Uses the table that ships in the package, and never the network. It is large, so it is loaded on demand. */
export async function loadPrices(): Promise<PriceOf> {
  const { calcPrice } = await import('@pydantic/genai-prices');
  return (model: string, use: TokenUse): number | undefined => {
    const usage = {
      input_tokens: use.fresh + use.cacheRead + use.cacheWrite,
      cache_read_tokens: use.cacheRead,
      cache_write_tokens: use.cacheWrite,
      output_tokens: use.output,
    };
    const price = calcPrice(usage, model) ?? calcPrice(usage, makersName(model));
    // The table also lists models for which it has no prices, and those come to 0.
    return price && Object.keys(price.model_price).length > 0 ? price.total_price : undefined;
  };
}

/** Without what gateways and clouds put in front, or the context size that Claude Code puts behind. */
function makersName(model: string): string {
  return model.replace(/^.*(\/|\b(anthropic|openai)\.)/, '').replace(/\[\w+\]$/, '');
}

export function noPrice(model: string): string {
  return `There is no price for ${model}, so a cost budget cannot be enforced. The token budget still holds.`;
}

/** Returns a function that gives a warning the first time that it sees its text, and nothing after. */
export function warnOnce(): (text: string) => AgentEvent[] {
  const given = new Set<string>();
  return (text: string): AgentEvent[] => {
    if (given.has(text)) return [];
    given.add(text);
    return [{ type: 'warning', text }];
  };
}
