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
import type { UsageRecord } from './protocol.ts';

export interface CodexMeter {
  follow(thread: string): void;
  /** The spend since the last call. */
  poll(): AgentEvent[];
  /** Takes the main thread's total, and reports the part that the thread's rollout file has not shown. */
  settle(total: TokenUse): AgentEvent[];
}

const NO_LIVE_USAGE_WARNING =
  "Codex's usage could not be read while it worked, so budgets apply only between its turns.";

/** `chosenModel` prices the usage that does not name its model. */
export function codexMeter(
  follow: (thread: string) => () => UsageRecord[],
  chosenModel: string | undefined,
  priceOf: PriceLookup,
): CodexMeter {
  const warn = warnOnce();
  let main: { thread: string; model?: string; use: TokenUse; readNew: () => UsageRecord[] } | undefined;
  let settled = false;

  const report = spendReporter(priceOf);
  const spend = (use: TokenUse, model = chosenModel): AgentEvent[] => report(model, use);

  const count = ({ thread_id, model, usage }: UsageRecord): AgentEvent[] => {
    if (thread_id === main?.thread) {
      if (settled) return [];
      main = { ...main, model, use: combineTokens(main.use, usage, 1) };
    }
    return spend(usage, model);
  };

  const poll = (): AgentEvent[] => main?.readNew().flatMap(count) ?? [];

  return {
    follow(thread: string): void {
      main = { thread, use: NO_TOKENS, readNew: follow(thread) };
    },
    poll,
    settle(total: TokenUse): AgentEvent[] {
      const events = poll();
      settled = true;
      const seen = main?.use ?? NO_TOKENS;
      const noLiveUsage = budgetTokens(seen) === 0 && budgetTokens(total) > 0;
      events.push(...spend(combineTokens(total, seen, -1), main?.model));
      if (noLiveUsage) events.push(...warn(NO_LIVE_USAGE_WARNING));
      return events;
    },
  };
}
