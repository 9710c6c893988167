// The buttons that a run offers, and their keys.
import { GitMerge, GitPullRequest, type LucideIcon, MessageSquare, Play, X, Zap } from 'lucide-react';
import { type ComponentProps, type ReactNode, useRef } from 'react';
import type { RunView } from '../../../src/server/api/runs.ts';
import { useCommand } from '../../api/queries.ts';
import { firedText } from '../../loops/buttons.tsx';
import { ErrorMessage } from '../../parts/error.tsx';
import { useKeys } from '../../parts/keys.ts';
import { SettledButton } from '../../parts/settled-button.tsx';
import { toast } from '../../parts/toast.tsx';
import type { ReadyAction } from '../../ready/ready-dialog.tsx';
import type { ReplyKind } from './reply.tsx';
import { Stop } from './stop.tsx';
import type { ReplyState } from './use-reply.ts';

export interface Order {
  verb: ReplyKind | 'approve' | 'stop';
  body?: object;
  /** It is the form that is sent, with its text and the line comments. */
  isReply?: boolean;
}

interface Props {
  run: RunView;
  reply: ReplyState;
  busy: boolean;
  hasComments: boolean;
  send(order: Order): void;
  onDeliver(action: ReadyAction): void;
  /** The button that approves, if there is one. */
  children: ReactNode;
}

function Button({
  label,
  icon: Icon,
  primary,
  ...props
}: { label: string; icon: LucideIcon; primary?: boolean } & ComponentProps<'button'>): ReactNode {
  return (
    <SettledButton key={label} className={primary ? 'primary' : ''} {...props}>
      <Icon /> {label}
    </SettledButton>
  );
}

function resumeLabel({ state, card, approval }: RunView): string {
  if (state === 'queued') return 'Start';
  if (card.asks === 'takeover') return 'Hand back';
  if (card.asks === 'moved-branch') return 'Try again';
  return approval ? 'Send back' : 'Go on';
}

function Deliver({ run: { offers }, reply, busy, hasComments, onDeliver }: Props): ReactNode {
  const land = useRef<HTMLButtonElement>(null);
  useKeys({ a: offers.approve ? undefined : (): void => land.current?.focus() });
  return (
    <>
      <Button
        ref={land}
        label="Land"
        icon={GitMerge}
        primary={!reply.kind && !hasComments}
        disabled={busy}
        onClick={(): void => onDeliver('land')}
      />
      <Button label="Pull request" icon={GitPullRequest} disabled={busy} onClick={(): void => onDeliver('pr')} />
    </>
  );
}

function Resume({ run, reply, busy, send }: Props): ReactNode {
  const { state, card } = run;
  const needsNoForm =
    state === 'queued' || state === 'interrupted' || card.asks === 'takeover' || card.asks === 'moved-branch';
  const resume = (): void => (needsNoForm ? send({ verb: 'resume' }) : reply.open('tell'));
  return <Button label={resumeLabel(run)} icon={Play} primary={needsNoForm} disabled={busy} onClick={resume} />;
}

/** The loop's next fire takes the item again, from the branch's new tip. */
function BuildAgain({ run: { loop = '', repository, offers } }: Props): ReactNode {
  const fire = useCommand<object>((fired) => toast(firedText(loop, fired)));
  const send = (): void => fire.mutate({ path: `loops/${encodeURIComponent(loop)}/fire`, body: { repository } });
  return (
    <>
      <Button label="Build it again" icon={Zap} primary={!offers.resume} disabled={fire.isPending} onClick={send} />
      <ErrorMessage error={fire.error} />
    </>
  );
}

function Reject({ run: { outcome, loop, card, updatedAt: seen }, reply, busy, send }: Props): ReactNode {
  if (outcome !== 'needs-human' && outcome !== 'met' && !loop)
    return (
      <Button label="Dismiss" icon={X} disabled={busy} onClick={(): void => send({ verb: 'reject', body: { seen } })} />
    );
  return (
    <Button
      label={card.ready && !loop ? 'Discard' : 'Reject'}
      icon={X}
      disabled={busy}
      onClick={(): void => reply.open('reject')}
    />
  );
}

export function Buttons(props: Props): ReactNode {
  const { run, reply, busy, send, children } = props;
  const { offers, card, loop, state } = run;
  const tell = (): void => reply.open('tell');
  useKeys({
    r: offers.reject ? (): void => reply.open('reject') : undefined,
    m: offers.resume || offers.note || offers.revise ? tell : undefined,
  });
  const mayTell = !reply.kind && !offers.resume && (offers.note || offers.revise);
  return (
    <>
      {offers.land && <Deliver {...props} />}
      {children}
      {offers.resume && reply.kind !== 'resume' && <Resume {...props} />}
      {card.asks === 'moved-branch' && loop && <BuildAgain {...props} />}
      {mayTell && (
        <Button label={offers.revise ? 'Revise' : 'Send a note'} icon={MessageSquare} disabled={busy} onClick={tell} />
      )}
      {offers.reject && reply.kind !== 'reject' && <Reject {...props} />}
      {offers.stop && <Stop label={state === 'queued' ? 'Drop' : 'Stop'} onStop={(): void => send({ verb: 'stop' })} />}
    </>
  );
}
