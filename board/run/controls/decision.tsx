// A run's status, what the run waits for, and its controls.
import type { ReactNode } from 'react';
import type { RunView } from '../../../src/server/api/runs.ts';
import { useMayAct } from '../../api/queries.ts';
import { keyed } from '../../parts/panel.tsx';
import { stripCommandHint } from '../../parts/phrases.ts';
import { Pill, Status } from '../../parts/status.tsx';
import { ActionPlan } from '../overview/actions.tsx';
import { Controls } from './controls.tsx';

export function Decision({ run, onDecided }: { run: RunView; onDecided?(): void }): ReactNode {
  const { id, card, lane, approval, reason, opinion } = run;
  const texts = approval?.doubts.map(({ text }) => text) ?? [
    reason || run.summary || (card.state === 'running' && card.doing),
  ];
  return (
    <section className={`panel stack decision ${lane}`} aria-label="Run status">
      <div className="verdict">
        <span className="row">
          <Status {...card} /> {opinion && !approval && <Pill>{opinion}</Pill>}
        </span>
        <div>
          {keyed(texts).map(([key, text]) => text && <p key={key}>{stripCommandHint(text)}</p>)}
          {card.state === 'queued' && <p>It starts from the checkout as it was when the run was queued.</p>}
          {card.state === 'running' && card.lastLine && <code className="last-line">{card.lastLine}</code>}
          {run.outcome === 'met' && !run.loop && !run.parent && run.files.length > 0 && (
            <p className="muted">
              To bring it into your checkout: <code className="command">pawl apply {id}</code>
            </p>
          )}
        </div>
      </div>
      <ActionPlan run={run} />
      {useMayAct() && <Controls run={run} onDecided={onDecided} />}
    </section>
  );
}
