// A loop's figures, as both the terminal and the board word them.

import type { Spent } from '../loops/daily-budget.ts';
import type { LoopRecord } from '../loops/history/record.ts';
import type { DailyCaps } from '../loops/loop.ts';
import { count, formatCount, formatDollars } from '../shared/units.ts';

export interface DailyFigure {
  text: string;
  /** How much of its cap is used, if it has one. */
  share?: number;
}

/** Amounts that have a daily cap come first. */
export function dailyFigures({ tokens, costUsd, runs }: Spent, daily: DailyCaps = {}): DailyFigure[] {
  const figures: DailyFigure[] = [];
  // Tokens without a cost mean that no cost was reported, which must not be shown as zero.
  const isCostKnown = costUsd > 0 || tokens === 0;
  if (daily.costUsd !== undefined && isCostKnown)
    figures.push({
      text: `${formatDollars(costUsd)} of ${formatDollars(daily.costUsd)}`,
      share: costUsd / daily.costUsd,
    });
  if (daily.tokens !== undefined)
    figures.push({
      text: `${formatCount(tokens)} of ${formatCount(daily.tokens)} tokens`,
      share: tokens / daily.tokens,
    });
  if (daily.runs === undefined) return [...figures, { text: count(runs, 'run') }];
  return [...figures, { text: `${runs} of ${count(daily.runs, 'run')}`, share: runs / daily.runs }];
}

export function recordText({ runs, accepted, rejected, failed, waiting, costPerAcceptedUsd }: LoopRecord): string {
  if (runs === 0) return 'no runs yet';
  return [
    count(runs, 'run'),
    `${accepted} accepted${costPerAcceptedUsd === null ? '' : ` at ${formatDollars(costPerAcceptedUsd)} each`}`,
    `${rejected} rejected`,
    failed > 0 && `${failed} failed`,
    waiting > 0 && `${waiting} waiting`,
  ]
    .filter(Boolean)
    .join(', ');
}
