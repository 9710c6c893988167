// Formats the weekly review as Markdown.

import { escapeMarkdown, markdownTable } from '../../shared/markdown.ts';
import { count } from '../../shared/units.ts';
import type { FailureCount } from './failure-counts.ts';
import type { Figures } from './figures.ts';
import { COLUMNS, costCaveat, describeFailureCount, formatHeadlines, groupName, selectionText } from './format.ts';
import { DIMENSIONS, type Insights } from './insights.ts';

const GROUPS_SHOWN = 31;

function section(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [`## ${title}`, lines.join('\n')] : [];
}

function ids(runs: readonly string[]): string {
  return runs.map((id) => `\`${id}\``).join(', ');
}

function modeLines(modes: readonly FailureCount[]): string[] {
  return modes.flatMap((mode) => {
    const { cost, said } = describeFailureCount(mode);
    return [
      `- **${escapeMarkdown(mode.signature)}**: ${count(mode.runs, 'run')}, ${cost}, such as ${ids(mode.examples)}`,
      ...(said ? [`  - ${escapeMarkdown(said)}`] : []),
    ];
  });
}

/** `before` has the figures for the time range of the same length just before this one. */
export function formatReview(insights: Insights, before?: Figures): string {
  const { by } = insights;
  const caveat = costCaveat(insights);
  const title = `# Review of the runs ${escapeMarkdown(selectionText(insights))}`;
  if (insights.runs === 0) return `${title}\n\nNo run that began in this time has ended.\n`;
  const earlier = before?.runs ? formatHeadlines(before) : undefined;
  const headlines = formatHeadlines(insights).map(({ label, value, note = '' }, at) => [
    label,
    `**${value}**`,
    ...(earlier ? [earlier[at]?.value ?? ''] : []),
    note,
  ]);
  const tables = DIMENSIONS.flatMap((dimension) => {
    const groups = dimension === 'period' ? by.period.slice(-GROUPS_SHOWN) : by[dimension].slice(0, GROUPS_SHOWN);
    const name = dimension === 'period' ? insights.period : dimension;
    const rows = groups.map((group) => [
      escapeMarkdown(groupName(dimension, group.name), 80),
      ...COLUMNS.map(([, cell]) => cell(group)),
    ]);
    const more = by[dimension].length - groups.length;
    return section(`By ${name}`, [
      markdownTable([['', ...COLUMNS.map(([heading]) => heading)], ...rows]),
      ...(more > 0 ? [`\nAnd ${more} more.`] : []),
    ]);
  });
  const parts = [
    title,
    markdownTable([['', 'Now', ...(earlier ? ['Before'] : []), ''], ...headlines]),
    ...(caveat ? [caveat] : []),
    ...section('Failure modes', modeLines(insights.failureModes)),
    ...section('Setbacks in runs that ended well', modeLines(insights.setbacks)),
    ...section(
      'Approved by the verifier, rejected by a person',
      insights.overruledRuns.map(({ id, reason }) => `- \`${id}\`${reason ? `: ${escapeMarkdown(reason)}` : ''}`),
    ),
    ...section(
      'Flaky tests',
      insights.flakyTests.map(
        ({ test, runs, examples }) => `- ${escapeMarkdown(test)}: ${count(runs, 'run')}, such as ${ids(examples)}`,
      ),
    ),
    ...tables,
  ];
  return `${parts.join('\n\n')}\n`;
}
