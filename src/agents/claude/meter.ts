import type { AgentEvent } from '../adapter.ts';
import {
  budgetTokens,
  combine,
  NO_TOKENS,
  noPrice,
  type PriceOf,
  type TokenUse,
  tokensSpent,
  warnOnce,
} from '../prices.ts';
import type { ApiMessage, Result } from './protocol.ts';

export interface Meter {
  /** Takes a message's usage so far. The same message may be reported any number of times. */
  count(message: ApiMessage): AgentEvent[];
  /** Corrects what was counted to the CLI's own totals, which also cover requests that it never showed. */
  settle(result: Result): AgentEvent[];
}

/** `capped` says that the CLI holds itself to the cost budget, so a gap in the price table does no harm. */
export function claudeMeter(priceOf: PriceOf, capped: boolean): Meter {
  const counted = new Map<string, { use: TokenUse; costUsd: number }>();
  const total = { use: NO_TOKENS, costUsd: 0 };
  const warn = warnOnce();

  const spend = (use: TokenUse, costUsd: number | undefined, model?: string): AgentEvent[] => {
    total.use = combine(total.use, use, 1);
    total.costUsd += costUsd ?? 0;
    if (budgetTokens(use) === 0 && use.cacheRead === 0 && !costUsd) return [];
    return [{ type: 'spend', spend: { ...tokensSpent(use), ...(costUsd !== undefined && { costUsd }) }, model }];
  };

  return {
    count({ id, model, usage }: ApiMessage): AgentEvent[] {
      const before = counted.get(id) ?? { use: NO_TOKENS, costUsd: 0 };
      const use = {
        fresh: Math.max(before.use.fresh, usage.input_tokens ?? 0),
        cacheRead: Math.max(before.use.cacheRead, usage.cache_read_input_tokens ?? 0),
        cacheWrite: Math.max(before.use.cacheWrite, usage.cache_creation_input_tokens ?? 0),
        output: Math.max(before.use.output, usage.output_tokens ?? 0),
      };
      const more = combine(use, before.use, -1);
      const costUsd = priceOf(model, use);
      counted.set(id, { use, costUsd: costUsd ?? 0 });
      if (costUsd !== undefined) return spend(more, costUsd - before.costUsd, model);
      const late = `There is no price for ${model} while it streams, so a cost budget cannot be enforced within a turn.`;
      return [...spend(more, undefined, model), ...(capped || budgetTokens(more) === 0 ? [] : warn(late))];
    },

    settle({ modelUsage, total_cost_usd }: Result): AgentEvent[] {
      const models = Object.entries(modelUsage);
      if (models.length === 0) return [];
      const sum = (part: Exclude<keyof Result['modelUsage'][string], 'costBasis'>): number =>
        models.reduce((all, [, use]) => all + (use[part] ?? 0), 0);
      // A correction may be below zero.
      const correction = {
        fresh: sum('inputTokens') - total.use.fresh,
        cacheRead: Math.max(0, sum('cacheReadInputTokens') - total.use.cacheRead),
        cacheWrite: sum('cacheCreationInputTokens') - total.use.cacheWrite,
        output: sum('outputTokens') - total.use.output,
      };
      // Claude Code charges a model that it does not know at the price of its default one, which is no figure to report.
      const guessed = models.filter(([, use]) => use.costBasis === 'unknown').map(([model]) => model);
      const costUsd = guessed.length === 0 && total_cost_usd ? total_cost_usd - total.costUsd : undefined;
      const unpriced = guessed.filter((model) => priceOf(model, NO_TOKENS) === undefined);
      return [...spend(correction, costUsd), ...unpriced.flatMap((model) => warn(noPrice(model)))];
    },
  };
}
