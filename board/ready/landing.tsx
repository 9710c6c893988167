// The page of a landing: where each of its runs stands.
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { QueuedRun } from '../../src/core/landing/entries.ts';
import type { RunView } from '../../src/server/api/runs.ts';
import { useRun } from '../api/queries.ts';
import { Message } from '../parts/command.tsx';
import { Panel } from '../parts/panel.tsx';
import { QueueStatus } from '../parts/status.tsx';

function Entry({ entry: { id, status }, reason }: { entry: QueuedRun; reason?: string }): ReactNode {
  return (
    <li>
      <QueueStatus status={status} /> <Link href={`/runs/${id}`}>{useRun(id).data?.card.title ?? id}</Link>
      {reason && (
        <p className="muted">
          <Message text={reason} />
        </p>
      )}
    </li>
  );
}

export function LandingQueue({ run: { card, landing, children } }: { run: RunView }): ReactNode {
  return (
    <>
      <Panel title={`The queue for ${landing?.branch}`}>
        <ol className="lines">
          {card.queue?.map((entry) => (
            <Entry key={entry.id} entry={entry} reason={landing?.failed.find(({ id }) => id === entry.id)?.reason} />
          ))}
        </ol>
      </Panel>
      {children.length > 0 && (
        <Panel title="Checks">
          <ol className="lines">
            {children.map(({ id, title }) => (
              <li key={id}>
                <Link href={`/runs/${id}`}>{title}</Link>
              </li>
            ))}
          </ol>
        </Panel>
      )}
    </>
  );
}
