import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { lazy, type ReactNode, Suspense, useEffect, useState } from 'react';
import { costCaveat, formatHeadlines } from '../../src/core/learning/insights/format.ts';
import type { Insights as InsightsData } from '../../src/core/learning/insights/insights.ts';
import { get } from '../api/client.ts';
import { ErrorMessage, Pending } from '../parts/error.tsx';
import { Choice } from '../parts/panel.tsx';
import { baseName } from '../parts/phrases.ts';
import { FailureModes } from './failure-modes.tsx';
import { Groups } from './groups.tsx';

const Charts = lazy(() => import('./charts.tsx'));

const TIME_RANGES = { '7 days': '7d', '30 days': '30d', '90 days': '90d', All: undefined };
/** Computing insights reads every run, so this page polls and does not follow the stream. */
const REFRESH_MS = 60_000;
/** The selection is stored, so that it is still there when the user comes back from a run. */
const SELECTION_KEY = 'pawl-insights';

interface InsightsSelection {
  span?: keyof typeof TIME_RANGES;
  loop?: string;
  repository?: string;
}

function Dropdown(props: {
  label: string;
  all: string;
  options: string[];
  value: string;
  name?(option: string): string;
  onPick(value: string): void;
}): ReactNode {
  return (
    <select aria-label={props.label} value={props.value} onChange={({ target }): void => props.onPick(target.value)}>
      <option value="">{props.all}</option>
      {props.options.map((option) => (
        <option key={option} value={option}>
          {props.name?.(option) ?? option}
        </option>
      ))}
    </select>
  );
}

export function Insights({ loops, repositories }: { loops: string[]; repositories: string[] }): ReactNode {
  const [chosen, setChosen] = useState<InsightsSelection>(() =>
    JSON.parse(sessionStorage.getItem(SELECTION_KEY) ?? '{}'),
  );
  useEffect(() => sessionStorage.setItem(SELECTION_KEY, JSON.stringify(chosen)), [chosen]);
  const choose =
    (key: keyof InsightsSelection) =>
    (value: string): void =>
      setChosen({ ...chosen, [key]: value });
  const { span = '30 days' } = chosen;
  const loop = loops.find((each) => each === chosen.loop) ?? '';
  const repository = repositories.find((each) => each === chosen.repository) ?? '';
  const question = { since: TIME_RANGES[span], loop, repository };
  const { data, error } = useQuery({
    queryKey: ['insights', question],
    queryFn: (): Promise<InsightsData> => get('insights', question),
    placeholderData: keepPreviousData,
    refetchInterval: REFRESH_MS,
  });
  return (
    <main className="insights stack">
      <div className="row spread">
        <h1>Insights</h1>
        <div className="row">
          {repositories.length > 1 && (
            <Dropdown
              label="Repository"
              all="All repositories"
              options={repositories}
              name={baseName}
              value={repository}
              onPick={choose('repository')}
            />
          )}
          {loops.length > 0 && (
            <Dropdown label="Loop" all="All runs" options={loops} value={loop} onPick={choose('loop')} />
          )}
          <Choice
            label="Time"
            options={Object.keys(TIME_RANGES) as (keyof typeof TIME_RANGES)[]}
            value={span}
            onChange={choose('span')}
          />
        </div>
      </div>
      {data ? <ErrorMessage error={error} /> : <Pending error={error} />}
      {data?.runs === 0 && (
        <section className="panel welcome">
          <h2>No run has ended in this time</h2>
          <p className="muted">
            Once some have, this page shows what they achieve, what that costs, and what goes wrong.
          </p>
        </section>
      )}
      {data && data.runs > 0 && (
        <>
          <dl className="panel headlines">
            {formatHeadlines(data).map(({ label, value, note }) => (
              <div key={label}>
                <dt>{label}</dt>
                <dd>
                  <strong>{value}</strong> <span className="muted small">{note}</span>
                </dd>
              </div>
            ))}
          </dl>
          {costCaveat(data) && <p className="muted small">{costCaveat(data)}</p>}
          <Suspense>
            <Charts insights={data} />
          </Suspense>
          <Groups insights={data} />
          <FailureModes insights={data} />
        </>
      )}
    </main>
  );
}
