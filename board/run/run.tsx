import { ArrowLeft, ChevronLeft, ChevronRight } from 'lucide-react';
import { lazy, type ReactNode, useEffect, useState } from 'react';
import { Link, useLocation } from 'wouter';
import type { RunView } from '../../src/server/api/runs.ts';
import { useMayAct, useRun } from '../api/queries.ts';
import { Heartbeat, Progress } from '../lanes/card.tsx';
import { Boundary } from '../parts/boundary.tsx';
import { Pending } from '../parts/error.tsx';
import { adjacentEntry, isUsingPointer, useKeys } from '../parts/keys.ts';
import { Spend } from '../parts/meter.tsx';
import { baseName } from '../parts/phrases.ts';
import { CardLabel } from '../parts/status.tsx';
import { LandingQueue } from '../ready/landing.tsx';
import { Change } from './changes/change.tsx';
import { Decision } from './controls/decision.tsx';
import { Logs } from './log.tsx';
import { Overview } from './overview/overview.tsx';
import { Candidates, Children, Plan } from './overview/subruns.tsx';
import { Turns } from './overview/turns.tsx';
import { Concerns } from './review/concerns.tsx';

const Terminal = lazy(() => import('./terminal.tsx'));

interface Tab {
  name: string;
  count?: number;
  view: ReactNode;
}

function listTabs(run: RunView, mayAct: boolean): Tab[] {
  if (run.landing) return [{ name: 'Queue', view: <LandingQueue run={run} /> }];
  const countSubruns = (wanted: string): number => run.children.filter((child) => child.kind === wanted).length;
  const tabs: (Tab | false)[] = [
    { name: 'Overview', view: <Overview run={run} /> },
    Boolean(run.branch || run.parent || run.checked || run.conversation) && {
      name: 'Diff',
      view: <Change run={run} />,
    },
    run.plan !== undefined && { name: 'Plan', count: run.plan.features.length, view: <Plan run={run} /> },
    countSubruns('candidate') > 0 && {
      name: 'Candidates',
      count: countSubruns('candidate'),
      view: <Candidates run={run} />,
    },
    countSubruns('helper') > 0 && { name: 'Children', count: countSubruns('helper'), view: <Children run={run} /> },
    { name: 'Turns', view: <Turns run={run} /> },
    { name: 'Logs', view: <Logs run={run} /> },
    mayAct && run.offers.takeover && { name: 'Terminal', view: <Terminal run={run} /> },
  ];
  return tabs.filter((tab) => tab !== false);
}

/** The tab with what a person must read in order to decide. */
function defaultTab({ approval, card, base, comments }: RunView): string {
  if (card.asks === 'plan') return 'plan';
  if (card.ready || comments.length > 0) return 'diff';
  return approval && approval.commit !== base ? 'diff' : 'overview';
}

/** `queue` has the ids of the runs that need a person or are ready, in order. */
export function Run({ id, tab, queue }: { id: string; tab?: string; queue: string[] }): ReactNode {
  const { data: run, error } = useRun(id);
  const mayAct = useMayAct();
  const [, navigate] = useLocation();
  const at = queue.indexOf(id);
  const neighbour = (direction: 1 | -1): string | undefined => {
    const other = adjacentEntry(queue, id, direction);
    return other === id ? undefined : other;
  };
  const previous = neighbour(-1);
  const next = neighbour(1);
  const goTo = (other?: string): (() => void) | undefined =>
    other ? (): void => navigate(`/runs/${other}`) : undefined;
  // Under a pointer, the next run's buttons would take the place of the one that was just clicked.
  const moveOn = (): void => (at === -1 || isUsingPointer() ? undefined : goTo(next)?.());
  const tabs = run ? listTabs(run, mayAct) : [];
  const href = ({ name }: Tab): string => `/runs/${id}/${name.toLowerCase()}`;
  // The tab does not change under a person who is reading it, unless the run comes to wait for them.
  const [opened, setOpened] = useState<string>();
  const suggested = run && (opened === undefined || at !== -1) ? defaultTab(run) : opened;
  if (suggested !== opened) setOpened(suggested);
  const wanted = tab ?? suggested;
  const shown = tabs.find(({ name }) => name.toLowerCase() === wanted) ?? tabs[0];
  useKeys({
    j: goTo(next),
    k: goTo(previous),
    Escape: (): void => navigate('/'),
    ...Object.fromEntries(tabs.map((each, index) => [index + 1, (): void => navigate(href(each), { replace: true })])),
  });
  useEffect(() => {
    window.scrollTo(0, 0);
  }, []);
  return (
    <main className="run stack">
      <div className="row spread">
        <Link href={run?.parent ? `/runs/${run.parent}` : '/'} className="back">
          <ArrowLeft /> {run?.parent ? `Run ${run.parent}` : 'Board'}
        </Link>
        {next && (
          <span className="row small">
            {at === -1 ? `${queue.length} waiting for you` : `${at + 1} of ${queue.length} waiting for you`}
            <button type="button" className="icon" aria-label="Previous that needs you" onClick={goTo(previous)}>
              <ChevronLeft />
            </button>
            <button type="button" className="icon" aria-label="Next that needs you" onClick={goTo(next)}>
              <ChevronRight />
            </button>
          </span>
        )}
      </div>
      {!run && <Pending error={error} />}
      {run && (
        <>
          <Heading run={run} />
          <Decision run={run} onDecided={moveOn} />
          {run.concerns.length > 0 && <Concerns concerns={run.concerns} />}
          <nav className="tabs" aria-label="This run">
            {tabs.map((each) => (
              <Link key={each.name} href={href(each)} replace aria-current={each === shown ? 'page' : undefined}>
                {each.name} {each.count && <span className="count">{each.count}</span>}
              </Link>
            ))}
          </nav>
          <Boundary key={shown?.name}>{shown?.view}</Boundary>
        </>
      )}
    </main>
  );
}

function Heading({ run: { id, card, repository } }: { run: RunView }): ReactNode {
  const source = <CardLabel card={card} />;
  return (
    <div className="heading">
      <h1>{card.title || 'Untitled'}</h1>
      <div className="row small progress">
        <code>{id}</code>
        <span title={repository}>{baseName(repository)}</span>
        {card.source.url ? (
          <a href={card.source.url} target="_blank" rel="noreferrer noopener">
            {source}
          </a>
        ) : (
          source
        )}
        <Progress card={card} />
        <Heartbeat card={card} />
        {!card.queue && <Spend {...card} />}
      </div>
    </div>
  );
}
