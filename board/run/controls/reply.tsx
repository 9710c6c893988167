import { type ReactNode, type SubmitEvent, useEffect, useRef } from 'react';
import { count, formatDuration } from '../../../src/core/shared/units.ts';
import type { RunView } from '../../../src/server/api/runs.ts';
import { submitOnCtrlEnter } from '../../parts/keys.ts';
import { SettledButton } from '../../parts/settled-button.tsx';

export type ReplyKind = 'resume' | 'reject' | 'note' | 'revise';

interface Limit {
  key: string;
  label: string;
  present: string;
  /** The suggested new limit, twice as high. Set when the limit is used up or nearly so. */
  raised?: string;
}

function budgetLimits({ contract: { budget }, usage, turns, workedMs, outcome }: RunView): Limit[] {
  const limit = (
    key: string,
    label: string,
    max: number | null | undefined,
    used: number | null,
    text: (amount: number) => string = String,
  ): Limit[] => {
    if (typeof max !== 'number') return [];
    const spent = used ?? 0;
    const raised = spent >= max * 0.9 ? text(Math.max(max, spent) * 2) : undefined;
    return [{ key, label, present: text(max), raised }];
  };
  return [
    ...limit('turns', 'Turns', budget.turns, turns),
    ...limit('cost', 'Dollars', budget.costUsd, usage.costUsd, (amount) => String(Number(amount.toFixed(2)))),
    ...limit('tokens', 'Tokens', budget.tokens, usage.tokens, (amount) => amount.toLocaleString('en-US')),
    ...limit('time', 'Time', budget.timeMs, workedMs, formatDuration),
    ...limit('files', 'Files', budget.files, 0),
    ...limit('lines', 'Lines', budget.lines, 0),
    ...limit('agentTime', 'Agents’ time', budget.agentMs, outcome === 'over-budget' ? workedMs : 0, formatDuration),
  ];
}

function formLabels(kind: ReplyKind, { card, outcome, approval, loop }: RunView): [label: string, submit: string] {
  if (kind === 'revise') return ['What more should be done', 'Send the revision'];
  if (kind === 'reject' && card.ready && !loop) return ['Why, for the record', 'Discard'];
  if (kind === 'reject')
    return [loop ? 'Why, for the record and for its loop’s memory' : 'Why, for the record', 'Reject'];
  if (kind === 'note') return ['A note for its next turn', 'Send the note'];
  if (approval) return ['What should be different', 'Send back'];
  if (card.asks === 'answer') return ['Your answer', 'Answer and go on'];
  return ['A hint, if you have one', outcome === 'over-budget' ? 'Raise the budget and go on' : 'Go on'];
}

interface Props {
  run: RunView;
  kind: ReplyKind;
  /** A new object each time that the user opens the form. The text field then takes the focus. */
  focusRequest?: object;
  text: string;
  onType(text: string): void;
  /** How many line comments go with the text. */
  comments: number;
  busy: boolean;
  onSend(body: object): void;
  children: ReactNode;
}

export function Reply({
  run,
  kind,
  focusRequest,
  busy,
  text: typed,
  onType,
  comments,
  onSend,
  children,
}: Props): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (focusRequest) field.current?.focus();
  }, [focusRequest]);
  const limits = kind === 'resume' ? budgetLimits(run) : [];
  const [label, submitLabel] = formLabels(kind, run);
  const takesText = kind !== 'resume' || run.offers.note;
  const { asks } = run.card;
  const needsText = kind === 'resume' ? asks === 'answer' || (run.approval && asks !== 'verifier') : kind !== 'reject';
  const submit = (event: SubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const text = (takesText && typed.trim()) || undefined;
    const changed = limits.filter(({ key, present }) => form.get(key) && form.get(key) !== present);
    const budget = Object.fromEntries(changed.map(({ key }) => [key, form.get(key)]));
    onSend({ resume: { note: text, budget }, reject: { reason: text }, note: { text }, revise: { text } }[kind]);
  };
  return (
    <form className="stack" onSubmit={submit} onKeyDown={submitOnCtrlEnter}>
      {takesText && (
        <label>
          {label}
          <textarea
            ref={field}
            name="text"
            rows={2}
            required={Boolean(needsText) && comments === 0}
            value={typed}
            onChange={({ target }): void => onType(target.value)}
          />
        </label>
      )}
      {comments > 0 && <p className="small">{count(comments, 'line comment goes', 'line comments go')} with it.</p>}
      {limits.length > 0 && (
        <details open={run.outcome === 'over-budget' || limits.some(({ raised }) => raised)}>
          <summary>Budget, in all</summary>
          <div className="fields limits">
            {limits.map(({ key, label: name, present, raised }) => (
              <label key={`${key} ${present} ${raised}`} className={raised ? 'raised' : ''}>
                {name} {raised && `(was ${present})`}
                <input name={key} defaultValue={raised ?? present} autoComplete="off" />
              </label>
            ))}
          </div>
        </details>
      )}
      <div className="row controls">
        <SettledButton key={kind} type="submit" className={kind === 'reject' ? 'danger' : 'primary'} disabled={busy}>
          {submitLabel}
        </SettledButton>
        {children}
      </div>
    </form>
  );
}
