// The state of a run's form. What is typed is kept, even when the run changes.
import { useState } from 'react';
import type { RunView } from '../../../src/server/api/runs.ts';
import { useDraft } from '../../parts/draft.ts';
import type { ReplyKind } from './reply.tsx';

/** What the person wants to write. A text for the agent goes by whichever command the run takes at the time. */
export type Intent = 'reject' | 'tell';

export interface ReplyState {
  kind?: ReplyKind;
  /** The run's `updatedAt` when the person began to write. */
  seen: string;
  text: string;
  /** Set if the person has opened the form, and can close it. */
  opened?: object;
  open(intent: Intent): void;
  type(text: string): void;
  /** Keeps the text. */
  close(): void;
  clear(): void;
  /** The person has been told that the run has changed. */
  lookAgain(): void;
}

/** Without an intent, the form opens by itself when the run waits for an answer or for a larger budget. */
function replyFor({ offers, card, lane, outcome }: RunView, intent?: Intent): ReplyKind | undefined {
  if (intent === 'reject') return 'reject';
  if (intent && offers.resume) return 'resume';
  if (intent) return offers.revise ? 'revise' : 'note';
  const asks = card.asks === 'answer' || (outcome === 'over-budget' && lane === 'needs-you');
  return asks && offers.resume ? 'resume' : undefined;
}

export function useReply(run: RunView): ReplyState {
  const { id, updatedAt, offers } = run;
  const [texts = {}, setTexts] = useDraft<Partial<Record<Intent, string>>>(`reply ${id}`);
  const [chosen, choose] = useState<{ intent: Intent; opened?: object } | undefined>(() => {
    if (texts.tell && (offers.note || offers.revise)) return { intent: 'tell' };
    return texts.reject && offers.reject ? { intent: 'reject' } : undefined;
  });
  const kind = replyFor(run, chosen?.intent);
  const intent = chosen?.intent ?? 'tell';
  const [began, begin] = useState<{ kind?: ReplyKind; seen: string }>();
  if (chosen && began?.kind !== kind) begin({ kind, seen: updatedAt });
  const type = (text: string): void => {
    const next = { ...texts, [intent]: text };
    setTexts(Object.values(next).some(Boolean) ? next : undefined);
  };
  const close = (): void => {
    choose(undefined);
    begin(undefined);
  };
  return {
    kind,
    seen: (chosen && began?.seen) ?? updatedAt,
    text: texts[intent] ?? '',
    opened: chosen?.opened,
    open: (wanted): void => choose({ intent: wanted, opened: {} }),
    type(text): void {
      type(text);
      if (!chosen) choose({ intent });
    },
    close,
    clear(): void {
      type('');
      close();
    },
    lookAgain: (): void => (intent === 'reject' ? close() : begin(undefined)),
  };
}
