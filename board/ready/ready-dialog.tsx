// Lands, publishes, revises or discards met runs.
import { type ReactNode, type SubmitEvent, useState } from 'react';
import { count } from '../../src/core/shared/units.ts';
import type { Card } from '../../src/core/views/card.ts';
import { post } from '../api/client.ts';
import { useBoard, useWork } from '../api/queries.ts';
import { Dialog } from '../parts/dialog.tsx';
import { useDraft } from '../parts/draft.ts';
import { ErrorMessage } from '../parts/error.tsx';
import { submitOnCtrlEnter } from '../parts/keys.ts';
import { SettledButton } from '../parts/settled-button.tsx';
import { toast } from '../parts/toast.tsx';

export const READY_ACTIONS = {
  land: {
    button: 'Land',
    title: 'Land',
    done: 'in the queue',
    explains:
      'pawl puts the work on the branch’s tip and checks it there. The branch moves only to a commit that passes.',
  },
  pr: {
    button: 'Pull request',
    title: 'Open a pull request for',
    done: 'on the way to a pull request',
    explains: 'Each run is pushed to a branch of its own on origin.',
  },
  revise: {
    button: 'Revise',
    title: 'Revise',
    done: 'being revised',
    explains: 'The agent keeps its work and does this too, with a new budget. All of it is then proven again.',
  },
  reject: {
    button: 'Discard',
    title: 'Discard',
    done: 'discarded',
    explains: 'The work stays on its branch, and a revision brings it back.',
  },
} as const;

export type ReadyAction = keyof typeof READY_ACTIONS;

export interface ReadyRequest {
  action: ReadyAction;
  /** As the person saw them when the dialog opened. */
  cards: Card[];
}

interface Fields {
  text?: string;
  onto?: string;
  push?: boolean;
}

/** The runs of one repository land together. Everything else is a request for each run. */
function batchesOf({ action, cards }: ReadyRequest): Card[][] {
  if (action !== 'land') return cards.map((card) => [card]);
  const repositories = new Set(cards.map(({ repository }) => repository));
  return [...repositories].map((repository) => cards.filter((card) => card.repository === repository));
}

function send(action: ReadyAction, batch: Card[], { text, onto, push }: Fields): Promise<unknown> {
  const versions = Object.fromEntries(batch.map(({ id, updatedAt }) => [id, new Date(updatedAt).toISOString()]));
  if (action === 'land') return post('landings', { ids: batch.map(({ id }) => id), seen: versions, onto, push });
  const [id, seen] = Object.entries(versions)[0] ?? [];
  return post(
    `runs/${id}/${action}`,
    { pr: { onto, seen }, revise: { text, seen }, reject: { reason: text, seen } }[action],
  );
}

export function ReadyDialog({
  action,
  cards,
  onDone,
  onClose,
}: ReadyRequest & { onDone?(): void; onClose(): void }): ReactNode {
  const { button, title, done, explains } = READY_ACTIONS[action];
  const [left, setLeft] = useState(cards);
  const writes = action === 'revise' || action === 'reject';
  // A draft outlives a change of the selection, and is not offered for other runs altogether.
  const [stored, store] = useDraft<Fields & { ids: string[] }>(`ready ${action}`);
  const ids = cards.map(({ id }) => id);
  const draft = stored?.ids.some((id) => ids.includes(id)) ? stored : undefined;
  const setDraft = (fields: Fields | undefined): void => store(fields && { ...fields, ids });
  const current = Object.values(useBoard({}).data?.lanes ?? {}).flat();
  const changed = left.filter((card) =>
    current.some(({ id, updatedAt }) => id === card.id && updatedAt > card.updatedAt),
  );
  const work = useWork(async (fields: Fields) => {
    const failures: { batch: Card[]; message: string }[] = [];
    for (const batch of batchesOf({ action, cards: left }))
      await send(action, batch, fields).catch(({ message }: Error) => failures.push({ batch, message }));
    if (failures.length > 0) {
      setLeft(failures.flatMap(({ batch }) => batch));
      throw new Error([...new Set(failures.map(({ message }) => message))].join('\n'));
    }
    toast(`${cards.length === 1 ? `Run ${cards[0]?.id} is` : `${cards.length} runs are`} ${done}.`);
    setDraft(undefined);
    onClose();
    onDone?.();
  });
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    if (!work.isPending) work.mutate(draft ?? {});
  };
  return (
    <Dialog title={`${title} ${count(left.length, 'run')}`} onClose={onClose}>
      <form className="stack" onSubmit={submit} onKeyDown={submitOnCtrlEnter}>
        <ul className="lines">
          {left.map(({ id, title: goal }) => (
            <li key={id}>
              <code>{id}</code> {goal}
            </li>
          ))}
        </ul>
        <p className="muted">{explains}</p>
        {writes ? (
          <label>
            {action === 'revise' ? 'What more should be done' : 'Why, for the record'}
            <textarea
              rows={3}
              required={action === 'revise'}
              value={draft?.text ?? ''}
              onChange={({ target }): void => setDraft({ text: target.value })}
            />
          </label>
        ) : (
          <label>
            Branch
            <input
              placeholder="The one that is checked out"
              autoCapitalize="off"
              spellCheck={false}
              value={draft?.onto ?? ''}
              onChange={({ target }): void => setDraft({ ...draft, onto: target.value })}
            />
          </label>
        )}
        {action === 'land' && (
          <label className="box">
            <input
              type="checkbox"
              checked={draft?.push ?? false}
              onChange={({ target }): void => setDraft({ ...draft, push: target.checked })}
            />
            Also push it to origin
          </label>
        )}
        <ErrorMessage error={work.error} />
        {changed.length > 0 && !work.isPending && (
          <p className="caution">{`${changed.map(({ id }) => id).join(', ')} changed after you opened this. Close it, and look again.`}</p>
        )}
        <div className="row end">
          <SettledButton type="submit" className={action === 'reject' ? 'danger' : 'primary'} disabled={work.isPending}>
            {action === 'pr' ? 'Open' : button}
          </SettledButton>
        </div>
      </form>
    </Dialog>
  );
}
