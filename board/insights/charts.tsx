import type { ReactNode } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import type { Group, Insights } from '../../src/core/learning/insights/insights.ts';
import { periodsBetween } from '../../src/core/learning/insights/periods.ts';
import { formatDollars } from '../../src/core/shared/units.ts';
import { AXIS } from '../parts/chart-axis.ts';
import { Panel } from '../parts/panel.tsx';

interface Series {
  label: string;
  colour: string;
  /** Null means unknown, and draws no bar. */
  value(group: Group): number | null;
}

const wastedUsd = ({ wasted: { stalls, rollbacks } }: Group): number =>
  (stalls.costUsd ?? 0) + (rollbacks.costUsd ?? 0);

const GOALS: Series[] = [
  { label: 'Met on the first turn', colour: 'var(--good)', value: ({ metFirstTurn }) => metFirstTurn },
  { label: 'Met later', colour: 'var(--busy)', value: ({ met, metFirstTurn }) => met - metFirstTurn },
  { label: 'Not met', colour: 'var(--edge)', value: ({ goals, met }) => goals - met },
];
const SPEND: Series[] = [
  {
    label: 'Work',
    colour: 'var(--busy)',
    value: (group) => (group.costUsd === null ? null : group.costUsd - wastedUsd(group)),
  },
  {
    label: 'Stalls and rollbacks',
    colour: 'var(--amber)',
    value: (group) => (group.costUsd === null ? null : wastedUsd(group)),
  },
];
const COST_PER_MET_GOAL: Series[] = [
  { label: 'Failures included', colour: 'var(--busy)', value: ({ costPerMetUsd }) => costPerMetUsd },
];

interface Props {
  title: string;
  /** Every period on the axis. A period without a group gets no bar. */
  periods: string[];
  groups: Group[];
  series: Series[];
  /** The text to show when there are no groups. */
  emptyText: string;
  format?(value: number): string;
}

function Bars({ title, periods, groups, series, emptyText, format = String }: Props): ReactNode {
  const slots = periods.map((name) => ({ name, group: groups.find((each) => each.name === name) }));
  const describe = (group: Group): string => {
    const parts = series.map(({ label, value }) => {
      const amount = value(group);
      return `${label.toLowerCase()} ${amount === null ? 'unknown' : format(amount)}`;
    });
    return `${group.name}: ${parts.join(', ')}`;
  };
  const tip = ({ label }: { label?: string | number }): ReactNode => {
    const group = groups.find(({ name }) => name === label);
    return group && <p className="tip">{describe(group)}</p>;
  };
  if (groups.every((group) => series.every(({ value }) => value(group) === null)))
    return (
      <Panel title={title}>
        <p className="muted">
          {groups.length === 0 ? emptyText : 'Unknown: no run that counts here reported its cost.'}
        </p>
      </Panel>
    );
  return (
    <Panel title={title}>
      <div role="img" aria-label={groups.map(describe).join('. ')}>
        <BarChart data={slots} responsive width="100%" height={190} accessibilityLayer={false} margin={{ top: 10 }}>
          <CartesianGrid vertical={false} stroke="var(--line)" />
          <XAxis {...AXIS} dataKey="name" tickFormatter={(name: string): string => name.replace(/^\d+-(?=.*-)/, '')} />
          <YAxis
            {...AXIS}
            width="auto"
            tickCount={4}
            niceTicks="snap125"
            allowDecimals={format !== String}
            tickFormatter={(value: number): string => format(value)}
          />
          <Tooltip content={tip} cursor={{ fill: 'var(--sunk)', stroke: 'none' }} isAnimationActive={false} />
          {series.map(({ label, colour, value }) => (
            <Bar
              key={label}
              dataKey={({ group }: (typeof slots)[number]): number | null => (group ? value(group) : null)}
              stackId="all"
              fill={colour}
              maxBarSize={36}
              isAnimationActive={false}
            />
          ))}
        </BarChart>
      </div>
      <p className="row small muted">
        {series.map(({ label, colour }) => (
          <span key={label} className="key" style={{ borderColor: colour }}>
            {label}
          </span>
        ))}
      </p>
    </Panel>
  );
}

export default function Charts({ insights: { by, period } }: { insights: Insights }): ReactNode {
  const periods = periodsBetween(by.period[0]?.name ?? '', by.period.at(-1)?.name ?? '', period);
  const tried = by.period.filter(({ goals }) => goals > 0);
  const met = by.period.filter((group) => group.met > 0);
  return (
    <div className="charts">
      <Bars
        title={`Goals by ${period}`}
        periods={periods}
        groups={tried}
        series={GOALS}
        emptyText="No goal has ended."
      />
      <Bars
        title={`Spend by ${period}`}
        periods={periods}
        groups={by.period}
        series={SPEND}
        emptyText="No run has ended."
        format={formatDollars}
      />
      <Bars
        title="Cost a met goal"
        periods={periods}
        groups={met}
        series={COST_PER_MET_GOAL}
        emptyText="No goal was met."
        format={formatDollars}
      />
    </div>
  );
}
