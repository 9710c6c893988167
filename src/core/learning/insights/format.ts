// Formats the figures for the terminal, the weekly review and the board.
import { dayOf } from '../../loops/daily-budget.ts';
import { dollarsOrUnknown, formatCost, formatCount, formatDuration, percent } from '../../shared/units.ts';
import type { FailureCount } from './failure-counts.ts';
import type { Figures } from './figures.ts';
import type { Dimension, Group, Insights } from './insights.ts';
import { sumOfWaste, type Waste } from './waste.ts';

const NONE = '–';

function costForEach(amount: number | null, results: number): string {
  return results === 0 ? NONE : dollarsOrUnknown(amount);
}

function spendText(spend: Pick<Figures, 'costUsd' | 'estimatedUsd' | 'unmetered'>): string {
  const { costUsd, unmetered } = spend;
  return formatCost(spend, costUsd !== null && unmetered > 0 ? '+' : '');
}

/** The warning to show when the cost of only some runs is known. */
export function costCaveat({ costUsd, unmetered }: Figures): string | undefined {
  return costUsd !== null && unmetered > 0
    ? 'A + marks a sum with parts of unknown cost. Such runs are left out of the costs for each result, so those may be off.'
    : undefined;
}

/** The texts to show for a failure mode. `said` is its first detail, unless that only repeats the signature. */
export function describeFailureCount(mode: FailureCount): { cost: string; said?: string } {
  const { signature } = mode;
  const [detail = ''] = mode.details;
  const said = signature.includes(detail.slice(0, 150)) || detail.startsWith(signature) ? undefined : detail;
  return { cost: `cost ${spendText(mode)}`, said };
}

function runsText(runs: number): string {
  return `${runs.toLocaleString('en-US')} ${runs === 1 ? 'run' : 'runs'}`;
}

function wasteText(waste: Waste): Pick<Headline, 'value' | 'note'> {
  const { turns, costUsd, tokens } = waste;
  if (turns === 0) return { value: 'none' };
  const used = costUsd === null && tokens !== null ? `, ${formatCount(tokens)} tokens` : '';
  return { value: spendText(waste), note: `${turns} ${turns === 1 ? 'turn' : 'turns'}${used}` };
}

export interface Headline {
  label: string;
  value: string;
  note?: string;
}

export function formatHeadlines(figures: Figures): Headline[] {
  const { goals, met, accepted, rejected, unmetered, tokens, wasted, review } = figures;
  const spend = [
    runsText(figures.runs),
    tokens !== null && `${formatCount(tokens)} tokens`,
    unmetered > 0 && `the cost of ${runsText(unmetered)} is unknown`,
  ];
  const without = (left: number, cost: number | null): string =>
    left > 0 && cost !== null ? `; without ${runsText(left)} of unknown cost` : '';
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
    {
      label: 'Cost a met goal',
      value: costForEach(figures.costPerMetUsd, met),
      note: `failures included${without(figures.unmeteredGoals, figures.costPerMetUsd)}`,
    },
    {
      label: 'Cost an accepted result',
      value: costForEach(figures.costPerAcceptedUsd, accepted),
      note: `${accepted} accepted, ${rejected} rejected${without(unmetered, figures.costPerAcceptedUsd)}`,
    },
    { label: 'Spend', value: figures.runs === 0 ? NONE : spendText(figures), note: spend.filter(Boolean).join(', ') },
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

/** Describes which runs the figures cover, as a phrase to put after the word "runs". */
export function selectionText({ loop, repository, since, until }: Insights): string {
  const day = (time: string): string => dayOf(Date.parse(time), undefined);
  const span = since ? `from ${day(since)} to ${day(until)}` : `up to ${day(until)}`;
  return [loop && `of the loop ${loop}`, repository && `in ${repository}`, span].filter(Boolean).join(' ');
}

export function groupName(dimension: Dimension, name: string | null): string {
  return name ?? (dimension === 'loop' ? 'no loop' : 'unknown');
}

function wastedText({ wasted: { stalls, rollbacks } }: Group): string {
  const waste = sumOfWaste(stalls, rollbacks);
  return waste.turns === 0 ? NONE : spendText(waste);
}

export const COLUMNS: readonly (readonly [heading: string, cell: (group: Group) => string])[] = [
  ['Runs', ({ runs }): string => String(runs)],
  ['Met', ({ metShare }): string => percent(metShare)],
  ['First turn', ({ firstTurnShare }): string => percent(firstTurnShare)],
  ['Turns', ({ turnsPerGoal }): string => turnsPerGoal?.toFixed(1) ?? NONE],
  ['Spend', spendText],
  ['A met goal', ({ costPerMetUsd, met }): string => costForEach(costPerMetUsd, met)],
  ['An accepted', ({ costPerAcceptedUsd, accepted }): string => costForEach(costPerAcceptedUsd, accepted)],
  ['Wasted', wastedText],
  ['Cheats', ({ cheatsRefused }): string => String(cheatsRefused)],
];
