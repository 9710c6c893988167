// A run's status, what the run waits for, and its controls.
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { DecisionKind } from '../../../src/core/journal/review.ts';
import type { RunView } from '../../../src/server/api/runs.ts';
import { useMayAct } from '../../api/queries.ts';
import { CommandLine, Message } from '../../parts/command.tsx';
import { keyed } from '../../parts/panel.tsx';
import { Opinion, QueueStatus, Status } from '../../parts/status.tsx';
import { useQueued } from '../../ready/queue.ts';
import { ActionPlan } from '../overview/actions.tsx';
import { Controls } from './controls.tsx';

const DECISIONS_SHOWN = 6;

const DECISIONS: Record<DecisionKind, string> = {
  approve: 'Approved',
  reject: 'Rejected',
  resume: 'Resumed',
  revise: 'Revised',
  stop: 'Stopped',
  note: 'A note',
  'open-pr': 'Sent to a pull request',
  land: 'Sent to land',
  takeover: 'Taken over',
};

export function Decision({ run, onDecided }: { run: RunView; onDecided?(): void }): ReactNode {
  const { id, card, lane, approval, reason, landed, notLanded, decisions } = run;
  const queued = useQueued().get(id);
  const mayAct = useMayAct();
  const texts = approval?.doubts.map(({ text }) => text) ?? [
    reason || run.summary || (card.state === 'running' && card.doing),
  ];
  return (
    <section className={`panel stack decision ${lane}`} aria-label="Run status">
      <div className="verdict">
        <span className="row">
          {queued ? <QueueStatus {...queued} /> : <Status {...card} />} {!approval && <Opinion card={card} />}
        </span>
        <div>
          {keyed(texts).map(
            ([key, text]) =>
              text && (
                <p key={key}>
                  <Message text={text} />
                </p>
              ),
          )}
          {card.state === 'queued' && <p>It starts from the checkout as it was when the run was queued.</p>}
          {card.state === 'running' && card.lastLine && <code className="last-line">{card.lastLine}</code>}
          {queued && (
            <p>
              It is part of <Link href={`/runs/${queued.landing}`}>landing {queued.landing}</Link>.
            </p>
          )}
          {landed && (
            <p>
              It is on <code>{landed.branch}</code>, as <code>{landed.commit.slice(0, 8)}</code>.
            </p>
          )}
          {notLanded && !queued && (
            <p className="caution">
              It did not land. <Message text={notLanded} />
            </p>
          )}
          {card.ready && !queued && (
            <p className="muted">
              To try it in your checkout first: <CommandLine args={`apply ${id}`} />
            </p>
          )}
          {decisions.length > 0 && (
            <p className="small">
              {decisions
                .slice(-DECISIONS_SHOWN)
                .map(({ what, by }) => `${DECISIONS[what]} by ${by}`)
                .join(' · ')}
            </p>
          )}
        </div>
      </div>
      <ActionPlan run={run} />
      {mayAct && !(queued && card.ready) && <Controls run={run} onDecided={onDecided} />}
    </section>
  );
}
