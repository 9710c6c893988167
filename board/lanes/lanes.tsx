import type { UseQueryResult } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { Lane } from '../../src/core/views/card.ts';
import type { Board } from '../../src/loops/board.ts';
import type { Filter } from '../api/queries.ts';
import { CommandLine } from '../parts/command.tsx';
import { Empty, Pending } from '../parts/error.tsx';
import { adjacentEntry, useKeys } from '../parts/keys.ts';
import { keyed } from '../parts/panel.tsx';
import { ReadyCards } from '../ready/ready-cards.tsx';
import { RunCard, WaitingCard } from './card.tsx';
import { Filters, isFiltered } from './filters.tsx';

const LANES: readonly (readonly [lane: Lane, title: string, empty: string])[] = [
  ['todo', 'To do', 'Goals that you queue, and what loops have found, wait here.'],
  ['running', 'Running', 'No agent is at work.'],
  ['needs-you', 'Needs you', 'Nothing needs you.'],
  ['ready', 'Ready', 'Met work waits here until it lands.'],
  ['done', 'Done', 'Runs that have ended appear here.'],
];
const PAGE_SIZE = 30;
const MAX_DONE = 990;

interface Props {
  board: UseQueryResult<Board>;
  filter: Filter;
  onFilter(filter: Filter): void;
  onNewGoal?(): void;
}

function moveFocus(direction: 1 | -1): void {
  const cards = [...document.querySelectorAll<HTMLElement>('.card.needs-you, .card.ready')];
  adjacentEntry(cards, document.activeElement as HTMLElement, direction)?.focus();
}

export function Lanes({ board: { data, error }, filter, onFilter, onNewGoal }: Props): ReactNode {
  const [chosen, choose] = useState<Lane>();
  useKeys({ j: (): void => moveFocus(1), k: (): void => moveFocus(-1) });
  const size = (lane: Lane): number => {
    if (!data) return 0;
    return data.lanes[lane].length + (lane === 'todo' ? data.waiting.length : 0);
  };
  const counter = (lane: Lane): ReactNode => (
    <span className={`count ${lane === 'needs-you' && size(lane) > 0 ? 'urgent' : ''}`}>
      {size(lane)}
      {lane === 'done' && data?.more && '+'}
    </span>
  );
  const firstWithCards = (['needs-you', 'ready', 'running', 'todo', 'done'] as const).find(size);
  // A narrow screen has room for one lane.
  const shown = chosen ?? firstWithCards ?? 'needs-you';
  const { done = PAGE_SIZE } = filter;
  return (
    <main className="board">
      <h1 className="unseen">Board</h1>
      <Filters board={data} filter={filter} onFilter={onFilter} />
      {!data && <Pending error={error} />}
      {data && !firstWithCards && !isFiltered(filter) && <Welcome onNewGoal={onNewGoal} />}
      <fieldset className="choice lane-choice" aria-label="Lane">
        {LANES.map(([lane, title]) => (
          <button type="button" key={lane} aria-pressed={lane === shown} onClick={(): void => choose(lane)}>
            {title} {counter(lane)}
          </button>
        ))}
      </fieldset>
      {data && (
        <div className="lanes">
          {LANES.map(([lane, title, empty]) => (
            <section key={lane} aria-label={title} className={`lane ${lane} ${lane === shown ? 'shown' : ''}`}>
              <h2>
                {title} {counter(lane)}
              </h2>
              {size(lane) === 0 && <Empty>{isFiltered(filter) ? 'Nothing matches.' : empty}</Empty>}
              {lane === 'ready' ? <ReadyCards board={data} /> : <Cards board={data} lane={lane} />}
              {lane === 'done' && data.more && done < MAX_DONE && (
                <button type="button" onClick={(): void => onFilter({ ...filter, done: done + PAGE_SIZE })}>
                  Show older
                </button>
              )}
            </section>
          ))}
        </div>
      )}
    </main>
  );
}

function Cards({ board: { lanes, repositories, waiting }, lane }: { board: Board; lane: Lane }): ReactNode {
  return (
    <ul>
      {lanes[lane].map((card) => (
        <RunCard key={card.id} card={card} lane={lane} showRepository={repositories.length > 1} />
      ))}
      {lane === 'todo' && keyed(waiting).map(([key, item]) => <WaitingCard key={key} item={item} />)}
    </ul>
  );
}

function Welcome({ onNewGoal }: Pick<Props, 'onNewGoal'>): ReactNode {
  return (
    <section className="panel welcome">
      <h2>No runs yet</h2>
      <p className="muted">
        State a goal and the check that proves it. Runs that you start with <CommandLine args="goal" /> appear here too.
      </p>
      {onNewGoal && (
        <button type="button" className="primary" onClick={onNewGoal}>
          State the first goal
        </button>
      )}
    </section>
  );
}
