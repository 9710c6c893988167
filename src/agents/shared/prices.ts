import type { Spend } from '../../core/journal/agent.ts';
import type { AgentEvent } from '../adapter.ts';
import { mostExpensiveFinder } from './highest-price.ts';

/** The tokens of one request, or a sum of them. No token is in two fields. */
export interface TokenUse {
  fresh: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

/** `estimatedUsd` is set for a model that is missing from the price table, and then equals `costUsd`. */
export interface Price {
  costUsd: number;
  estimatedUsd?: number;
}

export type PriceLookup = (model: string | undefined, use: TokenUse) => Price;

/** The makers of the CLIs' own models, by their ids in the table. */
const VENDORS = ['anthropic', 'openai', 'google'] as const;
export type Vendor = (typeof VENDORS)[number];

export const NO_TOKENS: TokenUse = { fresh: 0, cacheRead: 0, cacheWrite: 0, output: 0 };
export const FREE: Price = { costUsd: 0 };

/** What a token budget counts. */
export function budgetTokens(use: TokenUse): number {
  return use.fresh + use.cacheWrite + use.output;
}

export function tokensSpent(use: TokenUse): Spend {
  const inputTokens = use.fresh + use.cacheRead + use.cacheWrite;
  return { tokens: budgetTokens(use), inputTokens, cachedTokens: use.cacheRead, outputTokens: use.output };
}

/** The sum or the difference, never below zero. */
export function combineTokens(a: TokenUse, b: TokenUse, sign: 1 | -1): TokenUse {
  const of = (kind: keyof TokenUse): number => Math.max(0, a[kind] + sign * b[kind]);
  return { fresh: of('fresh'), cacheRead: of('cacheRead'), cacheWrite: of('cacheWrite'), output: of('output') };
}

/** The sum or the difference. A difference is below zero where a true figure corrects an estimate. */
export function combinePrices(a: Price, b: Price, sign: 1 | -1): Price {
  const costUsd = a.costUsd + sign * b.costUsd;
  const estimatedUsd = (a.estimatedUsd ?? 0) + sign * (b.estimatedUsd ?? 0);
  return estimatedUsd === 0 ? { costUsd } : { costUsd, estimatedUsd };
}

/**
 * Loads the price table that ships in the package, on demand because it is large. Never uses the network. A model that
 * is not in the table is priced like its vendor's most expensive model. The vendor is taken from the model's name, or
 * else is `cliVendor`.
 */
export async function loadPrices(cliVendor?: Vendor): Promise<PriceLookup> {
  const table = await import('@pydantic/genai-prices');
  const { calcPrice, findProvider } = table;
  const findMostExpensive = mostExpensiveFinder(table);
  return (model: string | undefined = '', use: TokenUse): Price => {
    const usage = {
      input_tokens: use.fresh + use.cacheRead + use.cacheWrite,
      cache_read_tokens: use.cacheRead,
      cache_write_tokens: use.cacheWrite,
      output_tokens: use.output,
    };
    const listed = calcPrice(usage, model) ?? calcPrice(usage, vendorModelName(model));
    // The table also lists models without prices, whose cost would come out as 0.
    if (listed && Object.keys(listed.model_price).length > 0) return { costUsd: listed.total_price };
    const maker = findProvider({ modelId: vendorModelName(model) });
    const mostExpensive =
      (maker && findMostExpensive([maker.id])) ?? findMostExpensive(cliVendor ? [cliVendor] : VENDORS);
    const costUsd =
      mostExpensive && calcPrice(usage, mostExpensive.model.id, { provider: mostExpensive.provider })?.total_price;
    if (costUsd === undefined) throw new Error(`The price table has no model to estimate ${model} by.`);
    return { costUsd, estimatedUsd: costUsd };
  };
}

/** Removes the prefix that gateways and clouds add to a model's name, and the context size that Claude Code appends. */
function vendorModelName(model: string): string {
  return model.replace(/^.*(\/|\b(anthropic|openai)\.)/, '').replace(/\[\w+\]$/, '');
}

export function estimateWarning(model: string | undefined): string {
  return `There is no price for ${model || 'the agent’s model'}, so its cost is an estimate at its vendor’s highest rate, and budgets count that.`;
}

/**
 * Returns a function that turns tokens into a spend event. It also warns, once for each model, if the cost is an
 * estimate.
 */
export function spendReporter(priceOf: PriceLookup): (model: string | undefined, use: TokenUse) => AgentEvent[] {
  const warn = warnOnce();
  return (model: string | undefined, use: TokenUse): AgentEvent[] => {
    if (budgetTokens(use) + use.cacheRead === 0) return [];
    const price = priceOf(model, use);
    const spend: AgentEvent = { type: 'spend', spend: { ...tokensSpent(use), ...price }, model };
    return price.estimatedUsd === undefined ? [spend] : [spend, ...warn(estimateWarning(model))];
  };
}

/**
 * The same for a CLI that knows its providers' prices. Such a CLI reports 0 for a model that it does not know, and may
 * do so for a subscription. The price table is then used.
 */
export function ownPriceReporter(
  priceOf: PriceLookup,
): (model: string | undefined, use: TokenUse, costUsd: number) => AgentEvent[] {
  const report = spendReporter(priceOf);
  return (model: string | undefined, use: TokenUse, costUsd: number): AgentEvent[] =>
    costUsd ? [{ type: 'spend', spend: { ...tokensSpent(use), costUsd }, model }] : report(model, use);
}

/** Returns a function that turns a text into a warning event, but only once for each text. */
export function warnOnce(): (text: string) => AgentEvent[] {
  const given = new Set<string>();
  return (text: string): AgentEvent[] => {
    if (given.has(text)) return [];
    given.add(text);
    return [{ type: 'warning', text }];
  };
}
