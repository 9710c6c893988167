import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { LoopStatus } from '../../src/core/loops/history/status.ts';
import { dailyFigures, recordText } from '../../src/core/views/loop-figures.ts';
import { useMayAct } from '../api/queries.ts';
import { Message } from '../parts/command.tsx';
import { Meter } from '../parts/meter.tsx';
import { keyed } from '../parts/panel.tsx';
import { Pill, type Tone } from '../parts/status.tsx';
import { Time } from '../parts/time.tsx';
import { Buttons } from './buttons.tsx';
import { Results } from './results.tsx';

const TONES: Record<LoopStatus['state'], Tone> = {
  active: 'good',
  running: 'busy',
  paused: 'warn',
  expired: 'plain',
  broken: 'bad',
};
const NOTES_SHOWN = 15;

export function DailySpend({ today, daily }: Pick<LoopStatus, 'today' | 'daily'>): ReactNode {
  return (
    today &&
    dailyFigures(today, daily).map(({ text, share }) =>
      share === undefined ? (
        <span key={text}>{text}</span>
      ) : (
        <Meter key={text} share={share}>
          {text}
        </Meter>
      ),
    )
  );
}

function TrackRecord({ loop: { record, readiness } }: { loop: LoopStatus }): ReactNode {
  return (
    <>
      <span>{recordText(record)}</span>
      {readiness && <span className={readiness.ready ? 'promotable' : 'small'}>{readiness.text}</span>}
    </>
  );
}

export function Loop({ loop, allPaused }: { loop: LoopStatus; allPaused: boolean }): ReactNode {
  const { name, state, level, description, reason, triggers, nextFireAt, lastFireAt, claims = [], notes = [] } = loop;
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
    ['Today', <DailySpend key="today" {...loop} />],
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
        <p className={state === 'broken' ? 'error' : 'caution'}>
          <Message text={reason} />
        </p>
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
      {loop.record.runs > 0 && <Results loop={loop} />}
    </section>
  );
}
