import type { Account } from '../journal/agent.ts';
import { formatCount, formatDollars } from '../shared/units.ts';
import type { DailyCaps, Loop } from './loop.ts';

export interface Spent {
  tokens: number;
  costUsd: number;
  runs: number;
}

/** A value for one loop, and for all of a repository's loops together. */
export interface LoopAndTotal<Value> {
  loop: Value;
  all: Value;
}

/** The calendar day of a time, as 2027-01-31. */
export function dayOf(at: number, timezone: string | undefined): string {
  if (timezone) return new Date(at).toLocaleDateString('en-CA', { timeZone: timezone });
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/**
 * A loop's daily caps when these accounts pay. With a subscription, dollars are only what the API would have cost, so
 * the default cap on them is dropped.
 */
export function dailyCapsFor(
  { daily, costByDefault }: Pick<Loop, 'daily' | 'costByDefault'>,
  accounts: Record<string, Account>,
): DailyCaps {
  const payers = Object.values(accounts).map(({ payer }) => payer);
  const subscribed = payers.length > 0 && payers.every((payer) => payer === 'subscription');
  const { costUsd: _, ...withoutCost } = daily;
  return costByDefault && subscribed ? withoutCost : daily;
}

/**
 * Why the daily budget forbids a new run, a new call or a call that is going on, or undefined if it allows that. A
 * budget that is used up exactly allows nothing new, but lets a current call finish.
 */
export function dailyRefusal(
  name: string,
  caps: LoopAndTotal<DailyCaps>,
  spent: LoopAndTotal<Spent>,
  wanted: 'run' | 'call' | 'going-on',
): string | undefined {
  const formats = { tokens: formatCount, costUsd: formatDollars, runs: String };
  const units = { tokens: ' tokens', costUsd: '', runs: ' runs' };
  for (const whose of ['loop', 'all'] as const) {
    for (const what of ['tokens', 'costUsd', 'runs'] as const) {
      const cap = caps[whose][what];
      const used = Number(spent[whose][what].toFixed(9));
      if (cap === undefined || (what === 'runs' && wanted !== 'run')) continue;
      if (wanted === 'going-on' ? used <= cap : used < cap) continue;
      const amounts = `${formats[what](used)} of ${formats[what](cap)}${units[what]}`;
      return `The daily budget of ${whose === 'loop' ? name : 'all loops together'} is used up: ${amounts}.`;
    }
  }
  return undefined;
}
