// Each action whole, as the text that will be sent. Rendered Markdown could hide a part of it.
import type { ReactNode } from 'react';
import type { ActionStatus } from '../../../src/core/journal/action.ts';
import { revealed } from '../../../src/core/views/diff-order.ts';
import type { RunView } from '../../../src/server/api/runs.ts';
import { Facts } from '../../parts/panel.tsx';
import { Pill, type Tone } from '../../parts/status.tsx';

const STATUSES: Record<ActionStatus, readonly [string, Tone]> = {
  kept: ['Proposed', 'plain'],
  refused: ['Refused', 'plain'],
  pending: ['Will', 'warn'],
  started: ['Started', 'busy'],
  done: ['Done', 'good'],
  failed: ['Failed', 'bad'],
  unknown: ['Unknown', 'bad'],
  stale: ['Dropped', 'plain'],
};

export function Agenda({ run: { agenda, approval } }: { run: RunView }): ReactNode {
  if (agenda.length === 0) return null;
  return (
    <ol className="agenda" aria-label="Actions">
      {agenda.map(({ key, status, does, note, command, commit, title, values, body, url }) => (
        <li key={key}>
          <details open={approval?.actions?.some((action) => action.key === key)}>
            <summary>
              <Pill tone={STATUSES[status][1]}>{STATUSES[status][0]}</Pill> <strong>{does}</strong>{' '}
              {note && <span className="muted">{note}</span>}
            </summary>
            <Facts
              rows={{
                Command: command && <code>{command}</code>,
                Commit: commit && <code>{commit}</code>,
                Title: title && revealed(title),
                Values: values?.map(revealed).join(', '),
                Text: body && <pre>{revealed(body)}</pre>,
                Address: url?.startsWith('http') && (
                  <a href={url} target="_blank" rel="noreferrer noopener">
                    {url}
                  </a>
                ),
              }}
            />
          </details>
        </li>
      ))}
    </ol>
  );
}
