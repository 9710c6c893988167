import type { ReactNode } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import type { Group, Insights } from '../../src/core/learning/insights/insights.ts';
import { periodsBetween } from '../../src/core/learning/insights/periods.ts';
import { formatDollars } from '../../src/core/shared/units.ts';
import { Panel } from '../parts/panel.tsx';

interface Series {
  label: string;
  colour: string;
  /** Null is unknown, and draws no bar. */
  of(group: Group): number | null;
}

const wasted = ({ wasted: { stalls, rollbacks } }: Group): number => (stalls.costUsd ?? 0) + (rollbacks.costUsd ?? 0);

const GOALS: Series[] = [
  { label: 'Met on the first turn', colour: 'var(--good)', of: ({ metFirstTurn }) => metFirstTurn },
  { label: 'Met later', colour: 'var(--busy)', of: ({ met, metFirstTurn }) => met - metFirstTurn },
  { label: 'Not met', colour: 'var(--edge)', of: ({ goals, met }) => goals - met },
];
const SPEND: Series[] = [
  {
    label: 'Work',
    colour: 'var(--busy)',
    of: (group) => (group.costUsd === null ? null : group.costUsd - wasted(group)),
  },
  {
    label: 'Stalls and rollbacks',
    colour: 'var(--amber)',
    of: (group) => (group.costUsd === null ? null : wasted(group)),
  },
];
const EACH: Series[] = [
  { label: 'Failures included', colour: 'var(--busy)', of: ({ costPerMetUsd }) => costPerMetUsd },
];

interface Props {
  title: string;
  /** Every period on the axis. One with no group draws no bar. */
  periods: string[];
  groups: Group[];
  series: Series[];
  /** What to say where there is no group at all. */
  none: string;
  format?(value: number): string;
}

function Bars({ title, periods, groups, series, none, format = String }: Props): ReactNode {
  const slots = periods.map((name) => ({ name, group: groups.find((each) => each.name === name) }));
  const about = (group: Group): string =>
    `${group.name}: ${series.map(({ label, of }) => `${label.toLowerCase()} ${of(group) === null ? 'unknown' : format(of(group) ?? 0)}`).join(', ')}`;
  const tip = ({ label }: { label?: string | number }): ReactNode => {
    const group = groups.find(({ name }) => name === label);
    return group && <p className="tip">{about(group)}</p>;
  };
  const axis = { tickLine: false, axisLine: false, tick: { fill: 'var(--muted)', fontSize: 12 } };
  if (groups.every((group) => series.every(({ of }) => of(group) === null)))
    return (
      <Panel title={title}>
        <p className="muted">{groups.length === 0 ? none : 'Unknown: no run that counts here reported its cost.'}</p>
      </Panel>
    );
  return (
    <Panel title={title}>
      <div role="img" aria-label={groups.map(about).join('. ')}>
        <BarChart data={slots} responsive width="100%" height={190} accessibilityLayer={false} margin={{ top: 10 }}>
          <CartesianGrid vertical={false} stroke="var(--line)" />
          <XAxis {...axis} dataKey="name" tickFormatter={(name: string): string => name.replace(/^\d+-(?=.*-)/, '')} />
          <YAxis
            {...axis}
            width="auto"
            tickCount={4}
            niceTicks="snap125"
            allowDecimals={format !== String}
            tickFormatter={(value: number): string => format(value)}
          />
          <Tooltip content={tip} cursor={{ fill: 'var(--sunk)', stroke: 'none' }} isAnimationActive={false} />
          {series.map(({ label, colour, of }) => (
            <Bar
              key={label}
              dataKey={({ group }: (typeof slots)[number]): number | null => (group ? of(group) : null)}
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
      <Bars title={`Goals by ${period}`} periods={periods} groups={tried} series={GOALS} none="No goal has ended." />
      <Bars
        title={`Spend by ${period}`}
        periods={periods}
        groups={by.period}
        series={SPEND}
        none="No run has ended."
        format={formatDollars}
      />
      <Bars
        title="Cost a met goal"
        periods={periods}
        groups={met}
        series={EACH}
        none="No goal was met."
        format={formatDollars}
      />
    </div>
  );
}
