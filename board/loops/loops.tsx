import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { LoopStatus } from '../../src/core/loops/history/status.ts';
import { count } from '../../src/core/shared/units.ts';
import { get } from '../api/client.ts';
import { useCommand, useMayAct } from '../api/queries.ts';
import { CommandLine } from '../parts/command.tsx';
import { ErrorMessage, Pending } from '../parts/error.tsx';
import { baseName } from '../parts/phrases.ts';
import { toast } from '../parts/toast.tsx';
import { DailySpend, Loop } from './loop.tsx';

const PAGE_SIZE = 20;

function PauseAll({ paused }: { paused: boolean }): ReactNode {
  const command = useCommand<{ running?: string[] }>(({ running }) => {
    const going = running?.length ? ` ${count(running.length, 'run')} that had begun will finish.` : '';
    toast(running ? `No loop starts anything.${going}` : 'The loops go on.');
  });
  return (
    <>
      <button
        type="button"
        role="switch"
        className="switch"
        aria-checked={paused}
        disabled={!useMayAct() || command.isPending}
        onClick={(): void => command.mutate({ path: paused ? 'unpause' : 'pause' })}
      >
        Pause everything
      </button>
      <ErrorMessage error={command.error} />
    </>
  );
}

export function Loops({ paused }: { paused: boolean }): ReactNode {
  const { data, error } = useQuery({ queryKey: ['loops'], queryFn: (): Promise<LoopStatus[]> => get('loops') });
  const [limit, setLimit] = useState(PAGE_SIZE);
  const shown = data?.slice(0, limit) ?? [];
  const repositories = [...new Set(shown.map(({ repository }) => repository))];
  return (
    <main className="loops stack">
      <div className="row spread">
        <h1>Loops</h1>
        <PauseAll paused={paused} />
      </div>
      {!data && <Pending error={error} />}
      {data?.length === 0 && (
        <section className="panel welcome">
          <h2>No loops here yet</h2>
          <p className="muted">
            A loop finds its own work: red builds, new issues, old dependencies. Add one with{' '}
            <CommandLine args="init" />, and it appears here at once.
          </p>
        </section>
      )}
      {repositories.map((repository) => {
        const loops = shown.filter((loop) => loop.repository === repository);
        const shared = loops.find((loop) => loop.shared)?.shared;
        return (
          <div key={repository} className="stack">
            {repositories.length > 1 && <h2 title={repository}>{baseName(repository)}</h2>}
            {shared && (
              <p className="row shared">
                <span className="muted">All loops together, today</span> <DailySpend {...shared} />
              </p>
            )}
            {loops.map((loop) => (
              <Loop key={loop.name} loop={loop} allPaused={paused} />
            ))}
          </div>
        );
      })}
      {data && data.length > limit && (
        <button type="button" onClick={(): void => setLimit(limit + PAGE_SIZE)}>
          Show more of {data.length}
        </button>
      )}
    </main>
  );
}
