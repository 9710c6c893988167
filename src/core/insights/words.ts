// The figures in words, for the terminal, the weekly review and the board alike.
import { dollarsOrUnknown, formatCount, formatDuration, percent } from '../units.ts';
import type { Figures } from './figures.ts';
import type { Dimension, Group } from './insights.ts';
import type { Waste } from './waste.ts';

const NONE = '–';

function costForEach(amount: number | null, results: number): string {
  return results === 0 ? NONE : dollarsOrUnknown(amount);
}

function runsText(runs: number): string {
  return `${runs.toLocaleString('en-US')} ${runs === 1 ? 'run' : 'runs'}`;
}

function wasteText({ turns, costUsd, tokens }: Waste): Pick<Headline, 'value' | 'note'> {
  if (turns === 0) return { value: 'none' };
  const used = costUsd === null && tokens !== null ? `, ${formatCount(tokens)} tokens` : '';
  return { value: dollarsOrUnknown(costUsd), note: `${turns} ${turns === 1 ? 'turn' : 'turns'}${used}` };
}

export interface Headline {
  label: string;
  value: string;
  note?: string;
}

export function headlinesOf(figures: Figures): Headline[] {
  const { goals, met, accepted, rejected, unmetered, tokens, wasted, review } = figures;
  const spend = [
    runsText(figures.runs),
    tokens !== null && `${formatCount(tokens)} tokens`,
    unmetered > 0 && `the cost of ${runsText(unmetered)} is unknown`,
  ];
  const waiting =
    review.longestWaitingMs === null
      ? ''
      : `; ${review.waiting} waiting now, up to ${formatDuration(review.longestWaitingMs)}`;
  return [
    { label: 'Goals met', value: percent(figures.metShare), note: `${met} of ${goals}` },
    {
      label: 'Met on the first turn',
      value: percent(figures.firstTurnShare),
      note: `${figures.metFirstTurn} of ${goals}`,
    },
    { label: 'Turns a goal', value: figures.turnsPerGoal?.toFixed(1) ?? NONE, note: `${figures.turns} in all` },
    { label: 'Cost a met goal', value: costForEach(figures.costPerMetUsd, met), note: 'failures included' },
    {
      label: 'Cost an accepted result',
      value: costForEach(figures.costPerAcceptedUsd, accepted),
      note: `${accepted} accepted, ${rejected} rejected`,
    },
    { label: 'Spend', value: costForEach(figures.costUsd, figures.runs), note: spend.filter(Boolean).join(', ') },
    { label: 'Wasted on stalls', ...wasteText(wasted.stalls) },
    { label: 'Wasted on rollbacks', ...wasteText(wasted.rollbacks) },
    { label: 'Cheats refused', value: String(figures.cheatsRefused) },
    { label: 'Runs with flaky tests', value: String(figures.flakyRuns) },
    {
      label: 'Wait for review',
      value: review.medianMs === null ? NONE : formatDuration(review.medianMs),
      note: `${review.answered > 0 ? `the median of ${review.answered}` : 'none answered'}${waiting}`,
    },
    { label: 'Approved, then rejected', value: String(figures.overruled), note: 'by the verifier, then by a person' },
  ];
}

export function groupName(dimension: Dimension, name: string | null): string {
  return name ?? (dimension === 'loop' ? 'no loop' : 'unknown');
}

function wastedText({ wasted: { stalls, rollbacks } }: Group): string {
  const known = [stalls, rollbacks].filter(({ turns, costUsd }) => turns > 0 && costUsd !== null);
  if (stalls.turns + rollbacks.turns === 0) return NONE;
  return dollarsOrUnknown(known.length > 0 ? known.reduce((sum, { costUsd }) => sum + (costUsd ?? 0), 0) : null);
}

/** The columns of a table of groups. A spend with a + is that of only some of its runs. */
export const COLUMNS: readonly (readonly [heading: string, cell: (group: Group) => string])[] = [
  ['Runs', ({ runs }): string => String(runs)],
  ['Met', ({ metShare }): string => percent(metShare)],
  ['First turn', ({ firstTurnShare }): string => percent(firstTurnShare)],
  ['Turns', ({ turnsPerGoal }): string => turnsPerGoal?.toFixed(1) ?? NONE],
  [
    'Spend',
    ({ costUsd, unmetered }): string => `${dollarsOrUnknown(costUsd)}${costUsd !== null && unmetered ? '+' : ''}`,
  ],
  ['A met goal', ({ costPerMetUsd, met }): string => costForEach(costPerMetUsd, met)],
  ['An accepted', ({ costPerAcceptedUsd, accepted }): string => costForEach(costPerAcceptedUsd, accepted)],
  ['Wasted', wastedText],
  ['Cheats', ({ cheatsRefused }): string => String(cheatsRefused)],
];
