import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { FailureCount } from '../../src/core/learning/insights/failure-counts.ts';
import { describeFailureCount } from '../../src/core/learning/insights/format.ts';
import type { Insights } from '../../src/core/learning/insights/insights.ts';
import { count } from '../../src/core/shared/units.ts';
import { keyed, Panel } from '../parts/panel.tsx';

interface Entry {
  what: string;
  said?: string;
  amount?: string;
  examples: string[];
}

function failureModeEntry(mode: FailureCount): Entry {
  const { cost, said } = describeFailureCount(mode);
  return { what: mode.signature, said, examples: mode.examples, amount: `${count(mode.runs, 'run')}, ${cost}` };
}

function List({ title, entries }: { title: string; entries: Entry[] }): ReactNode {
  if (entries.length === 0) return null;
  return (
    <Panel title={title}>
      <ul className="failure-modes">
        {keyed(entries).map(([key, { what, said, amount, examples }]) => (
          <li key={key}>
            <p>{what}</p>
            {said && <p className="muted small">{said}</p>}
            <p className="row small">
              {amount && <span className="muted">{amount}</span>}
              {examples.map((id) => (
                <Link key={id} className="mono" href={`/runs/${id}`}>
                  {id}
                </Link>
              ))}
            </p>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

export function FailureModes({ insights }: { insights: Insights }): ReactNode {
  const { failureModes, setbacks, overruledRuns, flakyTests } = insights;
  return (
    <div className="lists">
      <List title="Failure modes" entries={failureModes.map(failureModeEntry)} />
      <div className="stack">
        <List title="Setbacks in runs that ended well" entries={setbacks.map(failureModeEntry)} />
        <List
          title="Approved by the verifier, rejected by a person"
          entries={overruledRuns.map(({ id, reason = 'No reason was given.' }) => ({ what: reason, examples: [id] }))}
        />
        <List
          title="Flaky tests"
          entries={flakyTests.map(({ test, runs, examples }) => ({ what: test, amount: count(runs, 'run'), examples }))}
        />
      </div>
    </div>
  );
}
