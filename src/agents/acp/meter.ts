import type { AgentEvent, SpendReader } from '../adapter.ts';
import { toTokenUse } from '../gemini/meter.ts';
import { followSessions } from '../gemini/sessions.ts';
import type { TokenUse } from '../shared/prices.ts';
import {
  combinePrices,
  combineTokens,
  FREE,
  loadPrices,
  NO_TOKENS,
  spendReporter,
  tokensSpent,
} from '../shared/prices.ts';
import type { BridgeEvent, SessionTotals } from './totals.ts';

/**
 * Reads the bridge's lines. With `geminiHome`, also reads the session files there, which list each response's usage.
 */
export async function acpReader(geminiHome: string | undefined): Promise<SpendReader> {
  const report = spendReporter(await loadPrices(geminiHome ? 'google' : undefined));
  const newReplies = geminiHome ? followSessions(geminiHome) : undefined;
  const counted = { use: NO_TOKENS, price: FREE };
  let model: string | undefined;
  /** The cost that the agent has reported. Once above zero, it replaces the prices from the table. */
  let agentsCost = 0;
  let settled = false;

  const count = (use: TokenUse, by: string | undefined): AgentEvent[] => {
    counted.use = combineTokens(counted.use, use, 1);
    if (agentsCost > 0) {
      const hasTokens = Object.values(use).some(Boolean);
      return hasTokens ? [{ type: 'spend', spend: tokensSpent(use), model: by }] : [];
    }
    const events = report(by, use);
    for (const event of events) {
      if (event.type === 'spend') counted.price = combinePrices(counted.price, { ...FREE, ...event.spend }, 1);
    }
    return events;
  };

  const charge = (costUsd = 0): AgentEvent[] => {
    if (costUsd <= agentsCost) return [];
    const spend = combinePrices({ costUsd }, counted.price, -1);
    agentsCost = costUsd;
    counted.price = { costUsd };
    return [{ type: 'spend', spend, model }];
  };

  const poll = (): AgentEvent[] => {
    if (settled || !newReplies) return [];
    return newReplies().flatMap((reply) => {
      model = reply.model;
      return count(toTokenUse(reply.tokens), model);
    });
  };

  const onTotals = (totals: SessionTotals): AgentEvent[] => {
    model = totals.model ?? model;
    const events = [...poll(), ...charge(totals.costUsd)];
    if (!totals.use) return events;
    settled = true;
    return [...events, ...count(combineTokens(totals.use, counted.use, -1), model)];
  };

  return {
    // These lines need no validation: the agent's stdout goes to the bridge, so only pawl's own code writes here.
    read({ event }: { event?: BridgeEvent }): AgentEvent[] | undefined {
      if (!event) return undefined;
      return event.type === 'totals' ? onTotals(event) : [event];
    },
    poll: newReplies && poll,
  };
}
