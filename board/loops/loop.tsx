import { useQuery } from '@tanstack/react-query';
import { Pause, Play, Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { LoopStatus } from '../../src/core/loops/history/status.ts';
import { count, formatCount, formatDollars } from '../../src/core/shared/units.ts';
import type { RunResult } from '../../src/core/views/result.ts';
import type { FireResult } from '../../src/loops/dispatch/fire.ts';
import { get } from '../api/client.ts';
import { useCommand, useMayAct } from '../api/queries.ts';
import { ErrorMessage } from '../parts/error.tsx';
import { Meter } from '../parts/meter.tsx';
import { keyed } from '../parts/panel.tsx';
import { Prose } from '../parts/prose.tsx';
import { Pill, type Tone } from '../parts/status.tsx';
import { Time } from '../parts/time.tsx';
import { toast } from '../parts/toast.tsx';

const TONES: Record<LoopStatus['state'], Tone> = {
  active: 'good',
  running: 'busy',
  paused: 'warn',
  expired: 'plain',
  broken: 'bad',
};
const NOTES_SHOWN = 15;

function firedText(name: string, { runs, skipped }: Partial<FireResult>): string {
  if (!runs) return `${name} is at work.`;
  if (runs.length > 0) return `${name} made ${count(runs.length, 'run')}.`;
  return skipped?.[0] ? `Skipped: ${skipped[0].reason}` : `${name} found nothing to do.`;
}

function Buttons({
  loop: { name, state, level, writtenLevel, pausedItself },
  allPaused,
}: {
  loop: LoopStatus;
  allPaused: boolean;
}): ReactNode {
  const fire = useCommand<Partial<FireResult>>((fired) => toast(firedText(name, fired)));
  const pause = useCommand();
  const path = (verb: string): { path: string } => ({ path: `loops/${encodeURIComponent(name)}/${verb}` });
  const cannotFire = allPaused || (state !== 'active' && state !== 'running');
  return (
    <>
      <span className="row">
        {level !== writtenLevel && !pausedItself && (
          <button type="button" onClick={(): void => pause.mutate(path('unpause'))}>
            Give {writtenLevel} back
          </button>
        )}
        <button type="button" disabled={cannotFire || fire.isPending} onClick={(): void => fire.mutate(path('fire'))}>
          <Zap /> Fire
        </button>
        <button
          type="button"
          disabled={!level || pause.isPending}
          onClick={(): void => pause.mutate(path(pausedItself ? 'unpause' : 'pause'))}
        >
          {pausedItself ? <Play /> : <Pause />} {pausedItself ? 'Unpause' : 'Pause'}
        </button>
      </span>
      <ErrorMessage error={fire.error ?? pause.error} />
    </>
  );
}

function Today({ loop: { today, daily = {} } }: { loop: LoopStatus }): ReactNode {
  if (!today) return null;
  const meter = (used: number, most: number | undefined, text: (amount: number) => string, unit = ''): ReactNode =>
    most !== undefined && <Meter share={used / most}>{`${text(used)} of ${text(most)}${unit}`}</Meter>;
  return (
    <>
      {meter(today.costUsd, daily.costUsd, formatDollars)}
      {meter(today.tokens, daily.tokens, formatCount, ' tokens')}
      <span className="small">
        {daily.runs === undefined ? count(today.runs, 'run') : `${today.runs} of ${count(daily.runs, 'run')}`}
      </span>
    </>
  );
}

function Report({ id }: { id: string }): ReactNode {
  const { data } = useQuery({ queryKey: ['report', id], queryFn: (): Promise<RunResult> => get(`runs/${id}`) });
  if (!data?.report) return null;
  return (
    <details open>
      <summary>Latest report</summary>
      <div className="report">
        <Prose text={data.report} />
        <p className="small">
          <Link href={`/runs/${id}`}>Run {id}</Link>, <Time at={data.updatedAt} />
        </p>
      </div>
    </details>
  );
}

function TrackRecord({ loop: { record, readiness } }: { loop: LoopStatus }): ReactNode {
  const { runs, accepted, rejected, failed, waiting, costPerAcceptedUsd: each } = record;
  const parts = [
    `${accepted} accepted`,
    `${rejected} rejected`,
    failed > 0 && `${failed} failed`,
    waiting > 0 && `${waiting} waiting`,
  ];
  return (
    <>
      <span>{runs === 0 ? 'No runs yet' : parts.filter(Boolean).join(', ')}</span>
      {each !== null && <span className="small">{formatDollars(each)} for each accepted</span>}
      {readiness && <span className={readiness.ready ? 'ready' : 'small'}>{readiness.text}</span>}
    </>
  );
}

export function Loop({ loop, allPaused }: { loop: LoopStatus; allPaused: boolean }): ReactNode {
  const {
    name,
    state,
    level,
    description,
    reason,
    triggers,
    nextFireAt,
    lastFireAt,
    claims = [],
    notes = [],
    lastReport,
  } = loop;
  const unscheduled = state === 'paused' || state === 'expired' ? 'None' : 'When triggered';
  const stats: [string, ReactNode][] = [
    [
      'Next fire',
      <>
        <span>{nextFireAt ? <Time at={nextFireAt} /> : unscheduled}</span>
        <span className="small">{triggers?.join(', ') || 'by hand'}</span>
        {lastFireAt && (
          <span className="small">
            last <Time at={lastFireAt} />
          </span>
        )}
      </>,
    ],
    ['Today', <Today key="today" loop={loop} />],
    ['Record', <TrackRecord key="record" loop={loop} />],
    [
      'Claims',
      claims.length === 0
        ? 'None'
        : keyed(claims).map(([key, { kind, subject, run }]) => (
            <span key={key}>
              {kind === 'work' ? 'item' : kind} <code>{subject}</code>{' '}
              {run && <Link href={`/runs/${run}`}>in {run}</Link>}
            </span>
          )),
    ],
  ];
  return (
    <section className="panel stack loop" aria-label={name}>
      <div className="row spread">
        <div>
          <div className="row">
            <h2>{name}</h2>
            <Pill tone={TONES[state]}>{state}</Pill>
            {level && <Pill>{level}</Pill>}
          </div>
          {description && <p className="muted">{description}</p>}
        </div>
        {useMayAct() && <Buttons loop={loop} allPaused={allPaused} />}
      </div>
      {reason && (state !== 'paused' || loop.pausedItself) && (
        <p className={state === 'broken' ? 'error' : 'caution'}>{reason}</p>
      )}
      {level && (
        <dl className="stats">
          {stats.map(([title, value]) => (
            <div key={title}>
              <dt>{title}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      )}
      {notes.length > 0 && (
        <details open={notes.length <= 3}>
          <summary>
            Skips and notes <span className="count">{notes.length}</span>
          </summary>
          <ul className="lines">
            {keyed(notes.slice(0, NOTES_SHOWN)).map(([key, { kind, item, text, at }]) => (
              <li key={key}>
                <Pill tone={kind === 'failed' ? 'bad' : 'plain'}>{kind}</Pill>{' '}
                {item && item !== '*' && <code>{item}:</code>} {text}{' '}
                <span className="small">
                  <Time at={at} />
                </span>
              </li>
            ))}
          </ul>
        </details>
      )}
      {lastReport && <Report id={lastReport} />}
    </section>
  );
}
