import { Activity, Bot } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { QueuedRun } from '../../src/core/landing/entries.ts';
import { count } from '../../src/core/shared/units.ts';
import type { Card, Lane, WaitingItem } from '../../src/core/views/card.ts';
import { Message } from '../parts/command.tsx';
import { Spend } from '../parts/meter.tsx';
import { agentName, baseName } from '../parts/phrases.ts';
import { CardLabel, Opinion, Pill, QueueStatus, SourceLabel, Status } from '../parts/status.tsx';
import { Time } from '../parts/time.tsx';

export function Progress({ card }: { card: Card }): ReactNode {
  const { agent, turns, budget, failing = 0, failingAtStart = 0, metric, features, outcome, ready, queue } = card;
  if (queue)
    return <span>{`${queue.filter(({ status }) => status === 'landed').length} of ${queue.length} landed`}</span>;
  const failingText = failingAtStart > failing ? `${failing} of ${failingAtStart} failing` : `${failing} failing`;
  return (
    <>
      {card.source.kind !== 'check' && (
        <span className="source" title={agent}>
          <Bot /> <span>{agentName(agent)}</span>
        </span>
      )}
      {features && <span>{`${features.passed}/${count(features.total, 'feature')}`}</span>}
      {!features && turns > 0 && (
        <span>{budget.turns && !outcome ? `turn ${turns}/${budget.turns}` : count(turns, 'turn')}</span>
      )}
      {ready && <span>{count(ready.files, 'file')}</span>}
      {ready && ready.concerns > 0 && <span className="concerned">{count(ready.concerns, 'concern')}</span>}
      {!features && failing > 0 && <span className="failing">{metric ?? failingText}</span>}
    </>
  );
}

export function Heartbeat({ card }: { card: Card }): ReactNode {
  if (card.state !== 'running') return <Time at={card.updatedAt} />;
  return (
    <span className={`source heartbeat ${card.silent ? 'failing' : ''}`} title="When it last did or printed anything">
      <Activity /> {card.silent && 'silent for'} <Time at={card.heardAt} bare={card.silent} />
    </span>
  );
}

export function RunCard({
  card,
  lane,
  showRepository,
  queued,
  children,
}: {
  card: Card;
  lane: Lane;
  showRepository: boolean;
  /** Where it stands in a landing that is going on. */
  queued?: QueuedRun['status'];
  /** A control beside the link. */
  children?: ReactNode;
}): ReactNode {
  const { id, title, reason, doing, lastLine, summary, outcome, state, notLanded, queue } = card;
  const succeeded = outcome === 'met' || outcome === 'reported';
  const status = state === 'running' && doing && !card.silent ? <Pill tone="busy">{doing}</Pill> : <Status {...card} />;
  return (
    <li className={children ? 'selectable' : undefined}>
      {children}
      <Link href={`/runs/${id}`} className={`card ${lane}`} data-run={id}>
        <span className="row spread small">
          <CardLabel card={card} />
          <span className="row marks">
            {lane === 'done' && <Opinion card={card} />}
            {queued ? <QueueStatus status={queued} /> : status}
          </span>
        </span>
        <h3>{title || 'Untitled'}</h3>
        {reason && !succeeded && (
          <span className="reason">
            <Message text={reason} />
          </span>
        )}
        {notLanded && lane === 'ready' && !queued && (
          <span className="reason">
            <Message text={notLanded} />
          </span>
        )}
        {state === 'running' && (summary ?? lastLine) && <code className="last-line">{summary ?? lastLine}</code>}
        <span className="row small progress">
          <Progress card={card} />
          <span className="where">
            {showRepository && `${baseName(card.repository)} · `}
            <code>{id}</code>
          </span>
        </span>
        <span className="row spread small foot">
          {state === 'queued' || queue ? <span /> : <Spend {...card} />}
          <Heartbeat card={card} />
        </span>
      </Link>
    </li>
  );
}

export function WaitingCard({ item: { title, source, reason } }: { item: WaitingItem }): ReactNode {
  return (
    <li>
      <Link href="/loops" className="card waiting">
        <span className="row small">
          <SourceLabel {...source} />
        </span>
        <h3>{title}</h3>
        <span className="reason">{reason ?? 'Next in its loop.'}</span>
      </Link>
    </li>
  );
}
