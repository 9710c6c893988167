// Sends a person's commands to a run, from its buttons and its form.
import { type ReactNode, useState } from 'react';
import { count } from '../../../src/core/shared/units.ts';
import type { RunView } from '../../../src/server/api/runs.ts';
import { ApiError, post } from '../../api/client.ts';
import { useWork } from '../../api/queries.ts';
import { ErrorMessage } from '../../parts/error.tsx';
import { SettledButton } from '../../parts/settled-button.tsx';
import { toast } from '../../parts/toast.tsx';
import { ReadyDialog, type ReadyRequest } from '../../ready/ready-dialog.tsx';
import { useReviewDraft } from '../review/drafts.ts';
import { Approve, useChanged } from './approve.tsx';
import { Buttons, type Order } from './buttons.tsx';
import { Reply } from './reply.tsx';
import { useReply } from './use-reply.ts';

const CONFIRMATIONS: Record<Order['verb'], string> = {
  approve: 'is approved',
  reject: 'is rejected',
  resume: 'goes on',
  revise: 'is being revised',
  stop: 'is stopped',
  note: 'gets the note at its next turn',
};

/** The status with which the server refuses to end a terminal in which a program is open. */
const PROGRAM_OPEN = 409;

function confirmation({ verb }: Order, { card, loop, outcome }: RunView): string {
  if (card.asks === 'takeover' && verb === 'resume') return 'is handed back, and your edits are being checked';
  if (verb !== 'reject' || loop || outcome === 'needs-human') return CONFIRMATIONS[verb];
  return card.ready ? 'is discarded' : 'is dismissed';
}

export function Controls({ run, onDecided }: { run: RunView; onDecided?(): void }): ReactNode {
  const { id, offers, approval, updatedAt, card } = run;
  const reply = useReply(run);
  const review = useReviewDraft(id);
  const [changed, acknowledge] = useChanged(run);
  const [request, setRequest] = useState<ReadyRequest>();
  const comments = reply.kind === 'reject' || !(offers.note || offers.revise) ? [] : review.toSend;
  const command = useWork(async (order: Order) => {
    await post(`runs/${id}/${order.verb}`, order.body).catch((error) => {
      if (order.isReply && reply.seen !== updatedAt) reply.lookAgain();
      throw error;
    });
    toast(`Run ${id} ${confirmation(order, run)}.`);
    if (order.isReply) reply.clear();
    else reply.close();
    if (order.isReply && comments.length > 0) review.set([]);
    if (order.verb !== 'note' && card.asks !== 'takeover') onDecided?.();
  });
  const busy = command.isPending;
  const send = (order: Order): void => {
    // A first stop may be checking a person's edits, and a second one ends that.
    if (!busy || order.verb === 'stop') command.mutate(order);
  };
  const sendReply = (verb: Order['verb'], body: object): void =>
    send({
      verb,
      isReply: true,
      body: { ...body, ...(verb !== 'note' && { seen: reply.seen }), ...(comments.length > 0 && { comments }) },
    });
  const buttons = (
    <Buttons
      run={run}
      reply={reply}
      busy={busy}
      hasComments={comments.length > 0}
      send={send}
      onDeliver={(action): void => setRequest({ action, cards: [card] })}
    >
      {offers.approve && (
        <Approve
          label={approval ? 'Approve' : 'Accept'}
          changed={changed}
          primary={!reply.kind && !offers.land}
          busy={busy}
          onApprove={(): void => send({ verb: 'approve', body: { seen: updatedAt } })}
          onAcknowledge={acknowledge}
        />
      )}
    </Buttons>
  );
  const { error, variables: refused } = command;
  const { kind } = reply;
  return (
    <>
      {changed && (
        <p className="caution" role="alert">
          What waits for approval has changed since you opened this page. Look at it again.
        </p>
      )}
      <ErrorMessage error={error} />
      {error instanceof ApiError && error.status === PROGRAM_OPEN && refused && (
        <div className="row">
          <SettledButton
            className="danger"
            disabled={busy}
            onClick={(): void => send({ ...refused, body: { ...refused.body, force: true } })}
          >
            End it anyway
          </SettledButton>
        </div>
      )}
      {kind ? (
        <Reply
          run={run}
          kind={kind}
          busy={busy}
          focusRequest={reply.opened}
          text={reply.text}
          comments={comments.length}
          onType={reply.type}
          onSend={(body): void => sendReply(kind, body)}
        >
          {buttons}
          {reply.opened && (
            <button type="button" className="quiet" onClick={reply.close}>
              Cancel
            </button>
          )}
        </Reply>
      ) : (
        <div className="row controls">{buttons}</div>
      )}
      {!kind && comments.length > 0 && (
        <div className="row review-bar">
          {count(comments.length, 'comment')} not sent{' '}
          <button type="button" className="primary" onClick={(): void => reply.open('tell')}>
            Finish the review
          </button>
        </div>
      )}
      {request && <ReadyDialog {...request} onDone={onDecided} onClose={(): void => setRequest(undefined)} />}
    </>
  );
}
