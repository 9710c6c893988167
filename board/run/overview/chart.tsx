import { type ReactNode, useState } from 'react';
import { CartesianGrid, ErrorBar, Line, LineChart, ReferenceLine, Tooltip, XAxis, YAxis } from 'recharts';
import { describeValue } from '../../../src/core/metrics/describe.ts';
import { boundOf } from '../../../src/core/metrics/rule.ts';
import { formatValue } from '../../../src/core/metrics/units.ts';
import type { CheckpointDetail } from '../../../src/core/views/history.ts';
import type { RunView } from '../../../src/server/api/runs.ts';
import { AXIS } from '../../parts/chart-axis.ts';
import { Choice, Panel } from '../../parts/panel.tsx';

const MARKS = {
  best: 'Best checkpoint',
  worse: 'Regression',
  level: 'No gain',
  refused: 'Refused',
  rollback: 'Rolled back',
};
const FAILURES = 'failures';

interface Point {
  at: number;
  value: number;
  /** The value in words, with its spread. */
  text: string;
  /** How far the samples reach below and above the value. */
  reach?: [number, number];
  label: string;
  about: string;
  mark?: keyof typeof MARKS;
}

function chooseMark({ best, cause, rank, setback }: CheckpointDetail): Point['mark'] {
  if (best) return 'best';
  if (cause === 'rollback' || cause === 'restore') return 'rollback';
  if (setback === 'no-gain') return 'level';
  return rank === 'worse' || rank === 'refused' ? rank : undefined;
}

function describe({ cause, turn, by }: CheckpointDetail): Pick<Point, 'label' | 'about'> {
  if (cause === 'start') return { label: 'start', about: 'At the start' };
  if (cause === 'rollback')
    return { label: 'back', about: `Rolled back to ${turn > 0 ? `turn ${turn}` : 'the start'}` };
  if (cause === 'restore') return { label: 'undone', about: 'Protected files put back' };
  if (cause === 'approval') return { label: 'approved', about: 'Approved' };
  return by ? { label: by, about: `Work of the ${by}` } : { label: String(turn), about: `Turn ${turn}` };
}

function Dot({ cx, cy, payload }: { cx?: number; cy?: number; payload?: Point }): ReactNode {
  return <circle cx={cx} cy={cy} r={payload?.mark ? 6 : 3.5} className={`dot ${payload?.mark ?? ''}`} />;
}

export default function Chart({ run: { checkpoints, contract } }: { run: RunView }): ReactNode {
  const names = [...new Set([...contract.metrics.map(({ name }) => name), FAILURES])];
  const [name, choose] = useState(names[0] ?? FAILURES);
  const metric = contract.metrics.find((each) => each.name === name);
  const target = metric && !metric.openEnded ? boundOf(metric, checkpoints[0]?.metrics[name]) : undefined;
  const points = checkpoints
    .flatMap((checkpoint) => {
      const value = metric ? checkpoint.metrics[name] : checkpoint.failing;
      if (value === undefined) return [];
      const noise = metric && checkpoint.spreads?.[name];
      const reach: Point['reach'] = noise && [value - noise.low, noise.high - value];
      const text = describeValue({ value, noise, unit: metric && checkpoint.units?.[name] });
      return { value, text, reach, mark: chooseMark(checkpoint), ...describe(checkpoint) };
    })
    .map((point, at): Point => ({ ...point, at }));
  const tip = ({ label }: { label?: string | number }): ReactNode => {
    const point = points[Number(label)];
    return point && <p className="tip">{`${point.about}: ${point.text}${metric ? '' : ` ${FAILURES}`}`}</p>;
  };
  return (
    <Panel
      title={metric ? `${name} by turn` : 'Failures by turn'}
      aside={names.length > 1 && <Choice label="What is shown" options={names} value={name} onChange={choose} />}
    >
      <div role="img" aria-label={points.map(({ about, text }) => `${about}: ${text}`).join('. ')}>
        <LineChart
          data={points}
          responsive
          width="100%"
          height={190}
          accessibilityLayer={false}
          margin={{ top: 10, right: 8, bottom: 0, left: 0 }}
        >
          <CartesianGrid vertical={false} stroke="var(--line)" />
          <XAxis
            {...AXIS}
            dataKey="at"
            tickMargin={10}
            padding={{ left: 20, right: 24 }}
            tickFormatter={(at: number): string => points[at]?.label ?? ''}
          />
          <YAxis
            {...AXIS}
            width="auto"
            tickCount={4}
            allowDecimals={Boolean(metric)}
            domain={metric ? ['auto', 'auto'] : [0, 'auto']}
          />
          {target !== undefined && (
            <ReferenceLine y={target} stroke="var(--good)" strokeDasharray="4 4" ifOverflow="extendDomain" />
          )}
          <Tooltip content={tip} cursor={{ stroke: 'var(--line)' }} isAnimationActive={false} />
          <Line
            dataKey="value"
            stroke="var(--busy)"
            strokeWidth={2}
            dot={<Dot />}
            activeDot={false}
            isAnimationActive={false}
          >
            <ErrorBar dataKey="reach" direction="y" width={5} stroke="var(--busy)" isAnimationActive={false} />
          </Line>
        </LineChart>
      </div>
      <p className="row small legend">
        {Object.entries(MARKS)
          .filter(([mark]) => points.some((point) => point.mark === mark))
          .map(([mark, label]) => (
            <span key={mark} className={mark}>
              {label}
            </span>
          ))}
        {target !== undefined && (
          <span className="target">Target {formatValue(target, checkpoints[0]?.units?.[name])}</span>
        )}
      </p>
    </Panel>
  );
}
