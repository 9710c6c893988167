// A loop's latest report, to be judged where it is read, and its other runs.
import { useQuery } from '@tanstack/react-query';
import { Check, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { LoopStatus } from '../../src/core/loops/history/status.ts';
import type { RunResult } from '../../src/core/views/result.ts';
import { get } from '../api/client.ts';
import { useCommand, useMayAct, useRun } from '../api/queries.ts';
import { useDraft } from '../parts/draft.ts';
import { ErrorMessage } from '../parts/error.tsx';
import { Prose } from '../parts/prose.tsx';
import { SettledButton } from '../parts/settled-button.tsx';
import { Opinion, Pill, Status } from '../parts/status.tsx';
import { Time } from '../parts/time.tsx';

const RUNS_SHOWN = 10;
/** A report with more lines or characters starts folded. */
const LONG_REPORT = { lines: 14, characters: 1200 };

function Report({ id }: { id: string }): ReactNode {
  const run = useRun(id).data;
  const [isUnfolded, unfold] = useState(false);
  const [reason, setReason] = useDraft<string>(`rejection ${id}`);
  const command = useCommand(() => setReason(undefined));
  const mayAct = useMayAct();
  if (!run?.report) return null;
  const { report, updatedAt: seen, offers, card } = run;
  const isLong = report.length > LONG_REPORT.characters || report.split('\n').length > LONG_REPORT.lines;
  const isFolded = isLong && !isUnfolded;
  const reject = (): void => command.mutate({ path: `runs/${id}/reject`, body: { seen, reason } });
  return (
    <section className="report" aria-label={`Latest report, of run ${id}`}>
      <div className="row spread">
        <span className="row">
          <h3>Latest report</h3>
          <span className="small">
            <Link href={`/runs/${id}`}>Run {id}</Link>, <Time at={run.startedAt} />
          </span>
          <Opinion card={card} />
        </span>
        {mayAct && offers.approve && !run.approval && reason === undefined && (
          <span className="row">
            <SettledButton
              disabled={command.isPending}
              onClick={(): void => command.mutate({ path: `runs/${id}/approve`, body: { seen } })}
            >
              <Check /> Accept
            </SettledButton>
            <SettledButton disabled={command.isPending} onClick={(): void => setReason('')}>
              <X /> Reject
            </SettledButton>
          </span>
        )}
      </div>
      {offers.reject && reason !== undefined && (
        <form className="row rejection" action={reject}>
          <label className="grow">
            Why, for the record and for the loop’s memory
            <input value={reason} onChange={({ target }): void => setReason(target.value)} />
          </label>
          <SettledButton type="submit" className="danger" disabled={command.isPending}>
            Reject
          </SettledButton>
          <button type="button" className="quiet" onClick={(): void => setReason(undefined)}>
            Cancel
          </button>
        </form>
      )}
      <ErrorMessage error={command.error} />
      <div className={isFolded ? 'folded' : undefined} onFocusCapture={(): void => unfold(true)}>
        <Prose text={report} />
      </div>
      {isLong && (
        <button type="button" className="quiet" aria-expanded={isUnfolded} onClick={(): void => unfold(!isUnfolded)}>
          {isFolded ? 'Show all of it' : 'Fold it'}
        </button>
      )}
    </section>
  );
}

function RunList({ loop: { name, repository } }: { loop: LoopStatus }): ReactNode {
  const { data = [], error } = useQuery({
    queryKey: ['loops', repository, name],
    queryFn: (): Promise<RunResult[]> => get('runs', { repository, loop: name, limit: RUNS_SHOWN }),
  });
  return (
    <>
      <ErrorMessage error={error} />
      <ul className="lines">
        {data.map(({ id, outcome, state, opinion, items, goal, startedAt }) => (
          <li key={id}>
            <Status outcome={outcome} state={state} /> {opinion && <Pill>{opinion}</Pill>}{' '}
            <Link href={`/runs/${id}`}>{`${id} ${items?.[0]?.title ?? goal.split('\n')[0]}`}</Link>{' '}
            <span className="small">
              <Time at={startedAt} />
            </span>
          </li>
        ))}
      </ul>
    </>
  );
}

export function Results({ loop }: { loop: LoopStatus }): ReactNode {
  const { lastReport, record } = loop;
  const [open, setOpen] = useState(record.failed > 0);
  return (
    <>
      {lastReport && <Report key={lastReport} id={lastReport} />}
      <details open={open} onToggle={({ currentTarget }): void => setOpen(currentTarget.open)}>
        <summary>Latest runs</summary>
        {open && <RunList loop={loop} />}
      </details>
    </>
  );
}
