import type { DayForecast } from '../../../core/loops/history/forecast.ts';
import { stripControlCharacters } from '../../../core/shared/text.ts';
import { dollarsOrUnknown, formatCount, formatDollars } from '../../../core/shared/units.ts';
import { forecastLoopCosts } from '../../../loops/cost.ts';
import { withProject } from '../../../loops/project.ts';
import type { CommandOptions } from '../../flags.ts';
import { printOutput } from '../../output.ts';
import { row, table } from '../../view/layout.ts';

function dayCells({ costUsd, tokens }: DayForecast): string[] {
  return [dollarsOrUnknown(costUsd), tokens === null ? 'unknown' : formatCount(tokens)];
}

function dayText({ costUsd, tokens }: DayForecast): string {
  const known = [costUsd !== null && formatDollars(costUsd), tokens !== null && `${formatCount(tokens)} tokens`];
  return known.filter(Boolean).join(' and ');
}

export async function cost(name: string | undefined, options: CommandOptions): Promise<void> {
  const costs = await withProject(process.cwd(), process.env, {}, (project) => forecastLoopCosts(project, name));
  const { loops, total } = costs;
  printOutput(options, costs, (style) => {
    if (loops.length === 0) return [`This repository has no loop. To make one: ${style.cyan('pawl init')}`];
    const notes = loops.map(({ loop, notes, peak }) => {
      const peakText = peak && `Its most expensive day was ${peak.day}: ${dayText(peak)}.`;
      return row(
        `${style.bold(stripControlCharacters(loop))}\n `,
        stripControlCharacters([...notes, peakText].filter(Boolean).join(' ')),
        3,
      );
    });
    return [
      ...table([
        ['A DAY OF', 'LIKELY', 'TOKENS', 'WORST', 'TOKENS', 'FROM ITS'].map(style.dim),
        ...loops.map(({ loop, likely, worst, basis }) => [
          stripControlCharacters(loop),
          ...dayCells(likely),
          ...dayCells(worst),
          basis,
        ]),
        ...(loops.length > 1 ? [['all', ...dayCells(total.likely), ...dayCells(total.worst)].map(style.bold)] : []),
      ]),
      '',
      ...notes,
    ];
  });
}
