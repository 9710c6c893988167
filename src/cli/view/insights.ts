import { DIMENSIONS, type Dimension, type Insights } from '../../core/insights/insights.ts';
import type { Mode } from '../../core/insights/modes.ts';
import { COLUMNS, groupName, headlinesOf } from '../../core/insights/words.ts';
import { dayOf } from '../../core/loops/daily.ts';
import { count, oneLine } from '../../core/text.ts';
import { dollarsOrUnknown } from '../../core/units.ts';
import type { Style } from '../output.ts';
import { row, table } from './layout.ts';

const GROUPS_SHOWN = 14;

function groupLines(insights: Insights, dimension: Dimension, style: Style): string[] {
  const all = insights.by[dimension];
  const groups = dimension === 'period' ? all.slice(-GROUPS_SHOWN) : all.slice(0, GROUPS_SHOWN);
  const head = [dimension === 'period' ? insights.period : dimension, ...COLUMNS.map(([heading]) => heading)];
  // The end of a command says more than its beginning.
  const short = (name: string): string => (name.length > 24 ? `…${name.slice(-23)}` : name);
  const rows = groups.map((group) => [
    short(oneLine(groupName(dimension, group.name), 200)),
    ...COLUMNS.map(([, cell]) => cell(group)),
  ]);
  return [
    '',
    ...table([head.map((heading) => style.dim(heading.toUpperCase())), ...rows]),
    ...(all.length > groups.length ? [style.dim(`and ${all.length - groups.length} more, in --json`)] : []),
  ];
}

export function insightsLines(insights: Insights, style: Style): string[] {
  const { runs, since, by } = insights;
  if (runs === 0) return ['No run has ended in that time. Start one with: pawl goal "…" --check "…"'];
  const part = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ['', style.bold(title), ...lines] : [];
  const modeLines = (modes: readonly Mode[]): string[] =>
    modes.map(({ signature, runs, costUsd, examples, details: [detail] }) => {
      const said = detail && !signature.includes(detail) ? `\n${style.dim(oneLine(detail, 200))}` : '';
      const about = style.dim(`cost ${dollarsOrUnknown(costUsd)}: ${examples.join(', ')}`);
      return row(`  ${count(runs, 'run')}`, `${oneLine(signature, 240)}  ${about}${said}`, 13);
    });
  const outcomes = Object.entries(insights.outcomes).sort((a, b) => b[1] - a[1]);
  const span = since ? `since ${dayOf(Date.parse(since), undefined)}` : 'in all';
  const learnable = insights.failureModes.length + insights.setbacks.length > 0;
  return [
    `${style.bold(`${count(runs, 'run')} ${span}`)}: ${outcomes.map(([outcome, times]) => `${times} ${outcome}`).join(', ')}`,
    '',
    ...table(headlinesOf(insights).map(({ label, value, note = '' }) => [label, style.bold(value), style.dim(note)])),
    ...DIMENSIONS.filter((dimension) => by[dimension].length > 1).flatMap((each) => groupLines(insights, each, style)),
    ...part('Failure modes', modeLines(insights.failureModes)),
    ...part('Setbacks in runs that ended well', modeLines(insights.setbacks)),
    ...part(
      'Approved by the verifier, rejected by a person',
      insights.overruledRuns.map(({ id, reason = '' }) => row(`  ${id}`, oneLine(reason, 300), 13)),
    ),
    ...part(
      'Flaky tests',
      insights.flakyTests.map(({ test, runs, examples }) =>
        row(`  ${count(runs, 'run')}`, `${oneLine(test, 200)}  ${style.dim(examples.join(', '))}`, 13),
      ),
    ),
    ...(learnable
      ? ['', `To read a run: ${style.cyan('pawl show ID')}. To learn from them: ${style.cyan('pawl lessons')}`]
      : []),
  ];
}
