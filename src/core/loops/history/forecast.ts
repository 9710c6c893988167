// Forecasts what a loop will spend in a day.

import type { Budget } from '../../goal/goal.ts';
import { count, formatCount, formatDollars, ratio } from '../../shared/units.ts';
import type { Spent } from '../daily-budget.ts';
import type { DailyCaps, Loop } from '../loop.ts';
import { slotsPerDay } from '../schedule.ts';

/** One day's use. A figure is null if it is unknown. */
export interface DayForecast {
  runs: number | null;
  tokens: number | null;
  costUsd: number | null;
}

export interface Forecast {
  loop: string;
  basis: 'record' | 'limits';
  likely: DayForecast;
  worst: DayForecast;
  /** The most expensive day on record. */
  peak?: DayForecast & { day: string };
  /** How each figure was calculated. */
  notes: string[];
}

export interface ForecastInput {
  budget: Budget;
  shared: DailyCaps;
  /** The days on which the loop ran. `span` is the number of days since the first of them. */
  days: (Spent & { day: string })[];
  span: number;
  /** The units that the loop's agents have never reported, although they worked. No cap can limit those. */
  unreported: ('tokens' | 'costUsd')[];
  /** The price of one token in dollars, and where that figure comes from. */
  price?: { usd: number; from: string };
}

type Bound = readonly [amount: number | null | undefined, why: string];

function tightest(...bounds: Bound[]): readonly [amount: number | null, why: string] {
  const known = bounds.flatMap(([amount, why]) => (typeof amount === 'number' ? [[amount, why] as const] : []));
  return known.sort((a, b) => a[0] - b[0])[0] ?? [null, 'nothing'];
}

const times = (a: number | null | undefined, b: number | null | undefined): number | undefined =>
  typeof a === 'number' && typeof b === 'number' ? a * b : undefined;

function roundDay({ runs, tokens, costUsd }: DayForecast): DayForecast {
  const to = (amount: number | null, digits: number): number | null => amount && Number(amount.toFixed(digits));
  return { runs: to(runs, 2), tokens: to(tokens, 0), costUsd: to(costUsd, 4) };
}

function forecastWorst(loop: Loop, input: ForecastInput, now: number): { worst: DayForecast; notes: string[] } {
  const { budget, shared, price, days, unreported } = input;
  const { schedule, ...events } = loop.on;
  const timed = schedule && (!loop.source || loop.digest) && !Object.values(events).some(Boolean);
  const caps = (what: keyof DailyCaps): Bound[] => [
    [loop.daily[what], 'its daily budget'],
    [shared[what], 'the daily budget of all loops'],
  ];
  // The recorded days include fires by hand, which the schedule does not limit.
  const slots = timed ? Math.max(slotsPerDay(schedule, now).most, ...days.map((day) => day.runs)) : undefined;
  const [runs] = tightest([slots, 'its schedule'], ...caps('runs'));
  if (unreported.length === 2) {
    const why = `Its agents report no spend, so no budget in tokens or dollars holds them, only that of ${count(runs ?? 0, 'run')} a day.`;
    return { worst: { runs, tokens: null, costUsd: null }, notes: [why] };
  }
  const each = `the whole budget of ${count(runs ?? 0, 'run')}`;
  const [tokens, tokensBy] = tightest(...caps('tokens'), [times(runs, budget.tokens), each]);
  const [capped, costBy] = tightest(...caps('costUsd'), [times(runs, budget.costUsd), each]);
  const priced = times(tokens, price?.usd);
  const inTokens = `At worst ${formatCount(tokens ?? 0)} tokens, held by ${tokensBy}.`;
  if (unreported.includes('costUsd')) {
    const dollars = `Its agents report no dollars, so no cap holds those.${price ? ` They are its tokens at ${price.from}.` : ''}`;
    return { worst: { runs, tokens, costUsd: priced ?? null }, notes: [inTokens, dollars] };
  }
  if (unreported.includes('tokens')) {
    const dollars = `Its agents report no tokens, so no cap holds those. The dollars are held by ${costBy}.`;
    return { worst: { runs, tokens: null, costUsd: capped }, notes: [dollars] };
  }
  const estimated = priced !== undefined && (capped === null || priced < capped);
  if (estimated) {
    const cap = capped === null ? '' : `, only to ${formatDollars(capped)}`;
    const dollars = `The dollars are those tokens at ${price?.from}. No cap holds them to that${cap}. Set daily.cost for a closer one.`;
    return { worst: { runs, tokens, costUsd: priced }, notes: [inTokens, dollars] };
  }
  const hint = loop.daily.costUsd === undefined ? ' Set daily.cost for a closer cap.' : '';
  return { worst: { runs, tokens, costUsd: capped }, notes: [inTokens, `The dollars are held by ${costBy}.${hint}`] };
}

function fromRecord({ days, span, price, unreported }: ForecastInput): Pick<Forecast, 'likely' | 'peak' | 'notes'> {
  const sum = (what: keyof Spent): number => days.reduce((total, day) => total + day[what], 0);
  const known = (amount: number, what: 'tokens' | 'costUsd'): number | null =>
    unreported.includes(what) ? null : amount;
  const tokens = known(sum('tokens') / span, 'tokens');
  const costUsd = known(sum('costUsd') / span, 'costUsd') ?? times(tokens, price?.usd) ?? null;
  const [peak] = days
    .filter((day) => day.tokens + day.costUsd > 0)
    .toSorted((a, b) => b.costUsd - a.costUsd || b.tokens - a.tokens);
  return {
    likely: { runs: sum('runs') / span, tokens, costUsd },
    peak: peak && { ...peak, tokens: known(peak.tokens, 'tokens'), costUsd: known(peak.costUsd, 'costUsd') },
    notes: [
      `Likely is the mean of ${count(sum('runs'), 'run')} over ${count(span, 'day')}${span < 7 ? ', which is little to go by' : ''}.`,
    ],
  };
}

function fromLimits(
  { on, edits, level }: Loop,
  { budget, price }: ForecastInput,
  now: number,
): Pick<Forecast, 'likely' | 'notes'> {
  const runs = on.schedule ? slotsPerDay(on.schedule, now).mean : 1;
  const share = edits && level !== 'report' ? 1 / budget.turns : 0.5;
  const tokens = runs * budget.tokens * share;
  const [costUsd] = tightest([times(tokens, price?.usd), ''], [times(runs * share, budget.costUsd), '']);
  const assumed = `${on.schedule ? 'every fire starts one run' : 'it has one run a day'}, which uses ${Math.round(share * 100)}% of its budget`;
  return { likely: { runs, tokens, costUsd }, notes: [`It has no record, so likely is a guess: that ${assumed}.`] };
}

export function forecastLoop(loop: Loop, input: ForecastInput, now: number): Forecast {
  const basis = input.days.length > 0 ? 'record' : 'limits';
  const { worst, notes } = forecastWorst(loop, input, now);
  const found = basis === 'record' ? fromRecord(input) : fromLimits(loop, input, now);
  const { likely } = found;
  const shareOf = (what: keyof DayForecast): number =>
    Math.min(1, ratio(worst[what] ?? Number.POSITIVE_INFINITY, likely[what] ?? 0) ?? 1);
  // Reaching any one cap ends the day's spend, both in tokens and in dollars.
  const share = Math.min(shareOf('runs'), shareOf('tokens'), shareOf('costUsd'));
  const cut = share < 0.99 ? ['A daily budget would end such a day early.'] : [];
  return {
    loop: loop.name,
    basis,
    ...found,
    worst: roundDay(worst),
    notes: [...found.notes, ...cut, ...notes],
    likely: roundDay({
      runs: times(likely.runs, shareOf('runs')) ?? null,
      tokens: times(likely.tokens, share) ?? null,
      costUsd: times(likely.costUsd, share) ?? null,
    }),
  };
}

/** The sum over all loops, limited by their shared budget. A figure is null if it is null for any loop. */
export function sumForecasts(
  forecasts: readonly Forecast[],
  which: 'likely' | 'worst',
  shared: DailyCaps,
): DayForecast {
  const total = (what: keyof DayForecast): number | null => {
    const amounts = forecasts.map((forecast) => forecast[which][what]);
    const sum = amounts.includes(null) ? null : amounts.reduce((all: number, amount) => all + (amount ?? 0), 0);
    return sum === null ? null : tightest([sum, ''], [shared[what], ''])[0];
  };
  return roundDay({ runs: total('runs'), tokens: total('tokens'), costUsd: total('costUsd') });
}
