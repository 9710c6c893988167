import type { FailureCount } from '../../core/learning/insights/failure-counts.ts';
import {
  COLUMNS,
  costCaveat,
  describeFailureCount,
  formatHeadlines,
  groupName,
  selectionText,
} from '../../core/learning/insights/format.ts';
import { DIMENSIONS, type Dimension, type Insights } from '../../core/learning/insights/insights.ts';
import { oneLine } from '../../core/shared/text.ts';
import { count } from '../../core/shared/units.ts';
import type { Style } from '../output.ts';
import { row, table } from './layout.ts';

const GROUPS_SHOWN = 14;

function groupLines(insights: Insights, dimension: Dimension, style: Style): string[] {
  const all = insights.by[dimension];
  const groups = dimension === 'period' ? all.slice(-GROUPS_SHOWN) : all.slice(0, GROUPS_SHOWN);
  const head = [dimension === 'period' ? insights.period : dimension, ...COLUMNS.map(([heading]) => heading)];
  // A long name keeps its end, because agents' commands often start alike.
  const shorten = (name: string): string => (name.length > 24 ? `…${name.slice(-23)}` : name);
  const rows = groups.map((group) => [
    shorten(oneLine(groupName(dimension, group.name), 200)),
    ...COLUMNS.map(([, cell]) => cell(group)),
  ]);
  return [
    '',
    ...table([head.map((heading) => style.dim(heading.toUpperCase())), ...rows]),
    ...(all.length > groups.length ? [style.dim(`and ${all.length - groups.length} more, in --json`)] : []),
  ];
}

export function insightsLines(insights: Insights, style: Style): string[] {
  const { runs, loop, by } = insights;
  const selection = oneLine(selectionText(insights), 300);
  const caveat = costCaveat(insights);
  if (runs === 0) {
    const hint = loop ? 'For the names of the loops: pawl loops' : 'Start one with: pawl goal "…" --check "…"';
    return [`Of the runs ${selection}, none has ended. ${hint}`];
  }
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ['', style.bold(title), ...lines] : [];
  const modeLines = (modes: readonly FailureCount[]): string[] =>
    modes.map((mode) => {
      const { cost, said } = describeFailureCount(mode);
      const about = style.dim(`${cost}: ${mode.examples.join(', ')}`);
      const below = said ? `\n${style.dim(oneLine(said, 200))}` : '';
      return row(`  ${count(mode.runs, 'run')}`, `${oneLine(mode.signature, 240)}  ${about}${below}`, 13);
    });
  const outcomes = Object.entries(insights.outcomes).sort((a, b) => b[1] - a[1]);
  const outcomesText = outcomes.map(([outcome, times]) => `${times} ${outcome}`).join(', ');
  const hasFailures = insights.failureModes.length + insights.setbacks.length > 0;
  return [
    `${style.bold(`${count(runs, 'run')} ${selection}`)}: ${outcomesText}`,
    '',
    ...table(
      formatHeadlines(insights).map(({ label, value, note = '' }) => [label, style.bold(value), style.dim(note)]),
    ),
    ...(caveat ? [style.dim(caveat)] : []),
    ...DIMENSIONS.filter((dimension) => by[dimension].length > 1).flatMap((each) => groupLines(insights, each, style)),
    ...section('Failure modes', modeLines(insights.failureModes)),
    ...section('Setbacks in runs that ended well', modeLines(insights.setbacks)),
    ...section(
      'Approved by the verifier, rejected by a person',
      insights.overruledRuns.map(({ id, reason = '' }) => row(`  ${id}`, oneLine(reason, 300), 13)),
    ),
    ...section(
      'Flaky tests',
      insights.flakyTests.map(({ test, runs, examples }) =>
        row(`  ${count(runs, 'run')}`, `${oneLine(test, 200)}  ${style.dim(examples.join(', '))}`, 13),
      ),
    ),
    ...(hasFailures
      ? ['', `To read a run: ${style.cyan('pawl show ID')}. To learn from them: ${style.cyan('pawl lessons')}`]
      : []),
  ];
}
