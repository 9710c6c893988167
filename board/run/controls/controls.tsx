// The buttons and forms that act on a run. Text that the user is writing is kept, even when the run changes.
import { type LucideIcon, MessageSquare, Play, Square, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { RunView } from '../../../src/server/api/runs.ts';
import { useCommand } from '../../api/queries.ts';
import { ErrorMessage } from '../../parts/error.tsx';
import { useKeys } from '../../parts/keys.ts';
import { toast } from '../../parts/toast.tsx';
import { Approve, useChanged } from './approve.tsx';
import { Reply, type ReplyKind } from './reply.tsx';

const CONFIRMATIONS: Record<string, string> = {
  approve: 'is approved',
  reject: 'is rejected',
  resume: 'goes on',
  stop: 'is stopped',
  note: 'gets the note at its next turn',
};

/**
 * Chooses the form to show. A note is sent with a resume if the run can be resumed. The form opens by itself when the
 * run waits for an answer or for a larger budget.
 */
function replyFor({ offers, approval, card, lane, outcome }: RunView, chosen?: ReplyKind): ReplyKind | undefined {
  if (chosen === 'reject') return 'reject';
  if (chosen) return offers.resume ? 'resume' : 'note';
  const asks = (card.asks === 'answer' && !approval) || (outcome === 'over-budget' && lane === 'needs-you');
  return asks && offers.resume ? 'resume' : undefined;
}

function resumeLabel({ state, card, approval }: RunView): string {
  if (state === 'queued') return 'Start';
  if (card.asks === 'takeover') return 'Hand back';
  return approval ? 'Send back' : 'Go on';
}

function Stop({ label, onStop }: { label: string; onStop(): void }): ReactNode {
  const [armed, arm] = useState(false);
  return (
    <button
      type="button"
      className={armed ? 'danger' : ''}
      onClick={armed ? onStop : (): void => arm(true)}
      onBlur={(): void => arm(false)}
    >
      <Square /> {armed ? `Yes, ${label.toLowerCase()} it` : label}
    </button>
  );
}

export function Controls({ run, onDecided }: { run: RunView; onDecided?(): void }): ReactNode {
  const { id, offers, approval, updatedAt, state, card, outcome } = run;
  const [chosen, choose] = useState<{ kind: ReplyKind; focus: boolean }>();
  const [changed, acknowledge] = useChanged(run);
  const reply = replyFor(run, chosen?.kind);
  const command = useCommand((_, path) => {
    const verb = path.slice(path.lastIndexOf('/') + 1);
    toast(`Run ${id} ${CONFIRMATIONS[verb]}.`);
    choose(undefined);
    if (verb !== 'note' && card.asks !== 'takeover') onDecided?.();
  });
  const send = (verb: string, body?: object): void => {
    if (!command.isPending) command.mutate({ path: `runs/${id}/${verb}`, body });
  };
  const open = (kind: ReplyKind): void => choose({ kind, focus: true });
  const resumesWithoutForm = state === 'queued' || state === 'interrupted' || card.asks === 'takeover';
  const reject = (): void => open('reject');
  useKeys({
    r: offers.reject ? reject : undefined,
    m: offers.resume || offers.note ? (): void => open('note') : undefined,
  });
  const button = (label: string, Icon: LucideIcon, act: () => void, primary = false): ReactNode => (
    <button type="button" className={primary ? 'primary' : ''} disabled={command.isPending} onClick={act}>
      <Icon /> {label}
    </button>
  );
  const unmet = outcome !== 'needs-human' && !run.loop;
  const buttons = (
    <>
      {offers.approve && (
        <Approve
          label={approval ? 'Approve' : 'Accept'}
          changed={changed}
          primary={!reply}
          busy={command.isPending}
          onApprove={(): void => send('approve', { seen: updatedAt })}
          onAcknowledge={acknowledge}
        />
      )}
      {offers.resume &&
        reply !== 'resume' &&
        button(
          resumeLabel(run),
          Play,
          () => (resumesWithoutForm ? send('resume') : open('resume')),
          resumesWithoutForm,
        )}
      {!offers.resume && offers.note && !reply && button('Send a note', MessageSquare, () => open('note'))}
      {offers.reject &&
        reply !== 'reject' &&
        (unmet ? button('Dismiss', X, () => send('reject')) : button('Reject', X, reject))}
      {offers.stop && <Stop label={state === 'queued' ? 'Drop' : 'Stop'} onStop={(): void => send('stop')} />}
    </>
  );
  return (
    <>
      {changed && (
        <p className="caution" role="alert">
          What waits for approval has changed since you opened this page. Look at it again.
        </p>
      )}
      <ErrorMessage error={command.error} />
      {reply ? (
        <Reply
          run={run}
          kind={reply}
          busy={command.isPending}
          focusRequest={chosen?.focus ? chosen : undefined}
          onType={(): void => choose(chosen ?? { kind: reply, focus: false })}
          onSend={(body): void => send(reply, body)}
        >
          {buttons}
          {chosen?.focus && (
            <button type="button" className="quiet" onClick={(): void => choose(undefined)}>
              Cancel
            </button>
          )}
        </Reply>
      ) : (
        <div className="row controls">{buttons}</div>
      )}
    </>
  );
}
