// The lane of met work, in which several runs can be chosen and dealt with at once.
import { type ReactNode, useState } from 'react';
import type { Board } from '../../src/loops/board.ts';
import { useMayAct } from '../api/queries.ts';
import { RunCard } from '../lanes/card.tsx';
import { useQueued } from './queue.ts';
import { READY_ACTIONS, type ReadyAction, ReadyDialog, type ReadyRequest } from './ready-dialog.tsx';

export function ReadyCards({ board: { lanes, repositories } }: { board: Board }): ReactNode {
  const mayAct = useMayAct();
  const queued = useQueued();
  const [ids, select] = useState<string[]>([]);
  const [request, setRequest] = useState<ReadyRequest>();
  const free = mayAct ? lanes.ready.filter(({ id }) => !queued.has(id)) : [];
  const chosen = free.filter(({ id }) => ids.includes(id));
  const isAll = chosen.length === free.length;
  return (
    <>
      {free.length > 0 && (
        <div className="row selection">
          <label className="box">
            <input
              type="checkbox"
              checked={isAll}
              onChange={(): void => select(isAll ? [] : free.map(({ id }) => id))}
            />
            Select all
          </label>
          {chosen.length > 0 && <span className="small">{chosen.length} selected</span>}
          <div className="row">
            {(Object.keys(READY_ACTIONS) as ReadyAction[]).map((action) => (
              <button
                key={action}
                type="button"
                className={action === 'land' ? 'primary' : ''}
                disabled={chosen.length === 0}
                onClick={(): void => setRequest({ action, cards: chosen })}
              >
                {READY_ACTIONS[action].button}
              </button>
            ))}
          </div>
        </div>
      )}
      <ul>
        {lanes.ready.map((card) => (
          <RunCard
            key={card.id}
            card={card}
            lane="ready"
            showRepository={repositories.length > 1}
            queued={queued.get(card.id)?.status}
          >
            {free.includes(card) && (
              <label className="select">
                <input
                  type="checkbox"
                  aria-label={`Select ${card.title}`}
                  checked={chosen.includes(card)}
                  onChange={({ target }): void =>
                    select(target.checked ? [...ids, card.id] : ids.filter((id) => id !== card.id))
                  }
                />
              </label>
            )}
          </RunCard>
        ))}
      </ul>
      {request && (
        <ReadyDialog {...request} onDone={(): void => select([])} onClose={(): void => setRequest(undefined)} />
      )}
    </>
  );
}
