// Shows each action in full, as the exact text that will be sent. Rendering the Markdown could hide a part of the text.

import type { ReactNode } from 'react';
import type { ActionStatus } from '../../../src/core/journal/action.ts';
import { revealHiddenCharacters } from '../../../src/core/views/hidden-characters.ts';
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

export function ActionPlan({ run: { agenda, approval } }: { run: RunView }): ReactNode {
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
                Title: title && revealHiddenCharacters(title),
                Values: values?.map(revealHiddenCharacters).join(', '),
                Text: body && <pre>{revealHiddenCharacters(body)}</pre>,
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
