import type { AgentEvent } from '../adapter.ts';
import {
  budgetTokens,
  combinePrices,
  combineTokens,
  estimateWarning,
  FREE,
  NO_TOKENS,
  type Price,
  type PriceLookup,
  type TokenUse,
  tokensSpent,
  warnOnce,
} from '../shared/prices.ts';
import type { ApiMessage, ClaudeResult } from './protocol.ts';

export interface ClaudeMeter {
  /** Takes a message's usage so far. The same message may be reported any number of times. */
  count(message: ApiMessage): AgentEvent[];
  /** Corrects what was counted to the CLI's own totals, which also cover requests that it never showed. */
  settle(result: ClaudeResult): AgentEvent[];
}

export function claudeMeter(priceOf: PriceLookup): ClaudeMeter {
  const counted = new Map<string, { use: TokenUse; price: Price }>();
  const total = { use: NO_TOKENS, price: FREE };
  const warn = warnOnce();

  const spend = (use: TokenUse, price: Price, model?: string): AgentEvent[] => {
    total.use = combineTokens(total.use, use, 1);
    total.price = combinePrices(total.price, price, 1);
    if (budgetTokens(use) === 0 && use.cacheRead === 0 && !price.costUsd && !price.estimatedUsd) return [];
    return [{ type: 'spend', spend: { ...tokensSpent(use), ...price }, model }];
  };

  return {
    count({ id, model, usage }: ApiMessage): AgentEvent[] {
      const before = counted.get(id) ?? { use: NO_TOKENS, price: FREE };
      const use = {
        fresh: Math.max(before.use.fresh, usage.input_tokens ?? 0),
        cacheRead: Math.max(before.use.cacheRead, usage.cache_read_input_tokens ?? 0),
        cacheWrite: Math.max(before.use.cacheWrite, usage.cache_creation_input_tokens ?? 0),
        output: Math.max(before.use.output, usage.output_tokens ?? 0),
      };
      const price = priceOf(model, use);
      counted.set(id, { use, price });
      return spend(combineTokens(use, before.use, -1), combinePrices(price, before.price, -1), model);
    },

    settle({ modelUsage, total_cost_usd: charged }: ClaudeResult): AgentEvent[] {
      const models = Object.entries(modelUsage).map(([model, said]) => {
        const use = toTokenUse(said);
        // Claude Code charges a model that it does not know at the price of its default one, which may be too little.
        const guessed = said.costBasis === 'unknown';
        const price = guessed || !said.costUSD ? priceOf(model, use) : { costUsd: said.costUSD };
        return { model, use, guessed, price };
      });
      if (models.length === 0) return [];
      const use = models.reduce((sum, each) => combineTokens(sum, each.use, 1), NO_TOKENS);
      // A correction may be below zero.
      const correction = {
        fresh: use.fresh - total.use.fresh,
        cacheRead: Math.max(0, use.cacheRead - total.use.cacheRead),
        cacheWrite: use.cacheWrite - total.use.cacheWrite,
        output: use.output - total.use.output,
      };
      const price =
        charged && !models.some(({ guessed }) => guessed)
          ? { costUsd: charged }
          : models.reduce((sum, each) => combinePrices(sum, each.price, 1), FREE);
      const estimated = price.estimatedUsd ? models.filter((each) => each.price.estimatedUsd) : [];
      return [
        ...spend(correction, combinePrices(price, total.price, -1)),
        ...estimated.flatMap(({ model }) => warn(estimateWarning(model))),
      ];
    },
  };
}

function toTokenUse(said: ClaudeResult['modelUsage'][string]): TokenUse {
  return {
    fresh: said.inputTokens,
    cacheRead: said.cacheReadInputTokens ?? 0,
    cacheWrite: said.cacheCreationInputTokens,
    output: said.outputTokens,
  };
}
