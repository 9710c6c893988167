// How a run stands, and all that a person can do about it.
import { Check, MessageSquare, Play, Square, X } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import type { RunView } from '../../src/server/api/runs.ts';
import { useCommand, useMayAct } from '../api/queries.ts';
import { Fault } from '../parts/fault.tsx';
import { useKeys } from '../parts/keys.ts';
import { keyed } from '../parts/panel.tsx';
import { Pill, Status } from '../parts/status.tsx';
import { toast } from '../parts/toast.tsx';
import { Agenda } from './agenda.tsx';
import { Reply, type ReplyKind } from './reply.tsx';

const DONE: Record<string, string> = {
  ...{ approve: 'is approved', reject: 'is rejected', resume: 'goes on', stop: 'is stopped' },
  note: 'gets the note at its next turn',
};

export function Decision({ run, onDecided }: { run: RunView; onDecided?(): void }): ReactNode {
  const { id, card, lane, approval, reason, opinion } = run;
  const texts = approval?.doubts.map(({ text }) => text) ?? [
    reason || run.summary || (card.state === 'running' && card.doing),
  ];
  return (
    <section className={`panel stack decision ${lane}`} aria-label="How it stands">
      <div className="verdict">
        <span className="row">
          <Status {...card} /> {opinion && !approval && <Pill>{opinion}</Pill>}
        </span>
        <div>
          {keyed(texts).map(([key, text]) => text && <p key={key}>{text}</p>)}
          {card.state === 'queued' && <p>It starts from the checkout as that stood when it was queued.</p>}
          {card.state === 'running' && card.lastLine && <code className="last-line">{card.lastLine}</code>}
          {run.outcome === 'met' && !run.loop && !run.parent && run.files.length > 0 && (
            <p className="muted">
              To bring it into your checkout: <code className="command">pawl apply {id}</code>
            </p>
          )}
        </div>
      </div>
      <Agenda run={run} />
      {useMayAct() && <Controls key={`${run.outcome} ${card.asks}`} run={run} onDecided={onDecided} />}
    </section>
  );
}

/** The form that is open from the start, where the run plainly waits for words or for money. */
function firstReply({ offers, approval, card, lane, outcome }: RunView): ReplyKind | undefined {
  const asks = (card.asks === 'answer' && !approval) || (outcome === 'over-budget' && lane === 'needs-you');
  return asks && offers.resume ? 'resume' : undefined;
}

function resumeLabel({ state, card, approval }: RunView): string {
  if (state === 'queued') return 'Start';
  if (card.asks === 'takeover') return 'Hand back';
  return approval ? 'Send back' : 'Go on';
}

function Controls({ run, onDecided }: { run: RunView; onDecided?(): void }): ReactNode {
  const { id, offers, approval, updatedAt, state, card } = run;
  const [reply, setReply] = useState<ReplyKind | undefined>(firstReply(run));
  const [asked, setAsked] = useState(0);
  const approve = useRef<HTMLButtonElement>(null);
  const command = useCommand((_, path) => {
    const verb = path.slice(path.lastIndexOf('/') + 1);
    toast(`Run ${id} ${DONE[verb]}.`);
    setReply(undefined);
    if (verb !== 'note' && card.asks !== 'takeover') onDecided?.();
  });
  const send = (verb: string, body?: object): void => {
    if (!command.isPending) command.mutate({ path: `runs/${id}/${verb}`, body });
  };
  const open = (kind: ReplyKind): void => {
    setReply(kind);
    setAsked(asked + 1);
  };
  const atOnce = state === 'queued' || state === 'interrupted' || card.asks === 'takeover';
  const write = offers.resume ? 'resume' : offers.note ? 'note' : undefined;
  useKeys({
    // The key only goes to the button, so that a slip of the finger approves nothing.
    a: offers.approve ? (): void => approve.current?.focus() : undefined,
    r: offers.reject ? (): void => open('reject') : undefined,
    m: write && ((): void => open(write)),
  });
  const button = (label: string, Icon: typeof Check, act: () => void, primary = false): ReactNode => (
    <button type="button" className={primary ? 'primary' : ''} disabled={command.isPending} onClick={act}>
      <Icon /> {label}
    </button>
  );
  const others = (
    <>
      {offers.approve && (
        <button
          ref={approve}
          type="button"
          className={reply ? '' : 'primary'}
          disabled={command.isPending}
          onClick={(): void => send('approve', { seen: updatedAt })}
        >
          <Check /> {approval ? 'Approve' : 'Accept'}
        </button>
      )}
      {offers.resume &&
        reply !== 'resume' &&
        button(resumeLabel(run), Play, () => (atOnce ? send('resume') : open('resume')), atOnce)}
      {write === 'note' && reply !== 'note' && button('Send a note', MessageSquare, () => open('note'))}
      {offers.reject && reply !== 'reject' && button('Reject', X, () => open('reject'))}
      {offers.stop && button(state === 'queued' ? 'Drop' : 'Stop', Square, () => send('stop'))}
    </>
  );
  return (
    <>
      <Fault error={command.error} />
      {reply ? (
        <Reply
          key={reply}
          run={run}
          kind={reply}
          asked={asked}
          busy={command.isPending}
          onSend={(body): void => send(reply, body)}
        >
          {others}
        </Reply>
      ) : (
        <div className="row controls">{others}</div>
      )}
    </>
  );
}
