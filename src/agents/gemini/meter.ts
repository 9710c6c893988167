import type { AgentEvent } from '../adapter.ts';
import {
  budgetTokens,
  combineTokens,
  NO_TOKENS,
  type PriceLookup,
  spendReporter,
  type TokenUse,
  warnOnce,
} from '../shared/prices.ts';
import type { GeminiResult, SavedReply } from './protocol.ts';

export interface GeminiMeter {
  /** The spend since the last call. */
  poll(): AgentEvent[];
  /** Adds what no session file has shown, such as the requests that choose a model or shorten the context. */
  settle(stats: GeminiResult['stats']): AgentEvent[];
}

const NO_LIVE_USAGE_WARNING =
  "Gemini CLI's usage could not be read while it worked, so budgets apply only between its turns.";

export function geminiMeter(newReplies: () => SavedReply[], priceOf: PriceLookup): GeminiMeter {
  const warn = warnOnce();
  const report = spendReporter(priceOf);
  const counted = new Map<string, TokenUse>();
  let settled = false;

  const spend = (model: string, use: TokenUse): AgentEvent[] => {
    if (budgetTokens(use) + use.cacheRead === 0) return [];
    counted.set(model, combineTokens(counted.get(model) ?? NO_TOKENS, use, 1));
    return report(model, use);
  };

  const poll = (): AgentEvent[] =>
    settled ? [] : newReplies().flatMap(({ model, tokens }) => spend(model, toTokenUse(tokens)));

  return {
    poll,
    settle({ models }: GeminiResult['stats']): AgentEvent[] {
      const events = poll();
      settled = true;
      const noLiveUsage = counted.size === 0;
      const totals = Object.entries(models)
        .map(([model, { total_tokens: total, input_tokens: input, cached }]) => ({
          model,
          use: toTokenUse({ total, input, cached }),
        }))
        .sort((a, b) => budgetTokens(b.use) - budgetTokens(a.use));
      // The totals may name a model by its version, while the session files use its alias. Such usage is already
      // counted, so subtract it from the totals, starting with the most used model.
      let renamed = [...counted].reduce(
        (sum, [model, use]) => (model in models ? sum : combineTokens(sum, use, 1)),
        NO_TOKENS,
      );
      for (const { model, use } of totals) {
        const unseen = combineTokens(use, counted.get(model) ?? NO_TOKENS, -1);
        events.push(...spend(model, combineTokens(unseen, renamed, -1)));
        renamed = combineTokens(renamed, unseen, -1);
      }
      return noLiveUsage && counted.size > 0 ? [...events, ...warn(NO_LIVE_USAGE_WARNING)] : events;
    },
  };
}

export function toTokenUse({ total, input, cached }: SavedReply['tokens']): TokenUse {
  return { fresh: Math.max(0, input - cached), cacheRead: cached, cacheWrite: 0, output: Math.max(0, total - input) };
}
