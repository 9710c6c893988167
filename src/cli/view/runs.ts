// Several runs, a line for each.

import { firstLine } from '../../core/git/message.ts';
import { goalTitle } from '../../core/goal/goal.ts';
import { oneLine } from '../../core/shared/text.ts';
import { formatDuration } from '../../core/shared/units.ts';
import type { RunResult } from '../../core/views/result.ts';
import type { WatchedRun } from '../../runs/queries/watch.ts';
import type { Style } from '../output.ts';
import { row, table } from './layout.ts';
import { colouredStatus, itemsText, spendText } from './phrases.ts';

/** The outcome, or what has become of met work since. */
export function runStatus(result: RunResult, style: Style): string {
  if (result.outcome === null) return colouredStatus(result, style);
  if (result.landed) return style.green('landed');
  const after = [
    result.applied && 'applied',
    result.pullRequest && `#${result.pullRequest.number}`,
    result.notLanded && style.yellow('set aside'),
  ];
  return [colouredStatus(result, style), ...after.filter(Boolean)].join(', ');
}

export function runTitle({ loop, items = [], goal, checked }: RunResult): string {
  if (checked) return firstLine(goal);
  return loop ? `${loop}: ${itemsText(items)}` : goalTitle(goal);
}

/** The time since `startedAt` in its largest unit only, such as "3h" for 3h20m. */
export function ageText(startedAt: string): string {
  const ms = Math.max(1000, Date.now() - Date.parse(startedAt));
  return formatDuration(ms).replace(/(?<=[a-z])\d+[a-z]$|\.\d/, '');
}

export function outcomeLine(result: RunResult, style: Style): string {
  const reason = result.reason && `\n${style.dim(oneLine(result.reason, 400))}`;
  return row(style.bold(result.id), `${runStatus(result, style)}  ${oneLine(runTitle(result), 100)}${reason}`);
}

/** The width of the columns before the goal, with the gaps. */
const FIXED_COLUMNS = 50;

export function watchedRunLines(runs: readonly WatchedRun[], style: Style): string[] {
  if (runs.length === 0) return ['No run is at work, or has ended in the last day. Start one with: pawl goal -d "…"'];
  const room = Math.max(24, (process.stdout.columns || 160) - FIXED_COLUMNS);
  const cells = ({ result, doing }: WatchedRun): string[] => [
    result.id,
    runStatus(result, style),
    result.landing ? '-' : String(result.turns),
    spendText(result.usage),
    ageText(result.startedAt),
    oneLine(runTitle(result), Math.floor(room / 2)),
    style.dim(oneLine(doing ?? result.notLanded ?? result.reason, Math.floor(room / 2))),
  ];
  return table([['ID', 'STATUS', 'TURNS', 'SPEND', 'AGE', 'GOAL', 'NOW'].map(style.dim), ...runs.map(cells)]);
}
