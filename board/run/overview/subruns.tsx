// A run's subruns: features, candidates and children.

import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { count } from '../../../src/core/shared/units.ts';
import type { RunView } from '../../../src/server/api/runs.ts';
import { Meter } from '../../parts/meter.tsx';
import { keyed, Panel } from '../../parts/panel.tsx';
import { agentName, usageText } from '../../parts/phrases.ts';
import { Pill } from '../../parts/status.tsx';
import { Files } from '../changes/change.tsx';
import { Sign } from './proof.tsx';

type Child = RunView['children'][number];

const SIGNS = { passed: 'passed', 'set-aside': 'failed', open: 'pending' } as const;

export function Plan({ run: { id, plan, card } }: { run: RunView }): ReactNode {
  const { features = [], setup } = plan ?? {};
  const passed = features.filter(({ status }) => status === 'passed').length;
  return (
    <Panel
      title="Features"
      aside={
        <span className="small done-meter">
          <Meter share={passed / features.length}>{`${passed} of ${features.length} passed`}</Meter>
        </span>
      }
    >
      {setup && (
        <div>
          <strong>Start-up script</strong>
          <pre>{setup}</pre>
        </div>
      )}
      <ol className="evidence features">
        {features.map(({ number, title, description, check, status, run, reason }) => (
          <li key={number}>
            <Sign status={SIGNS[status]} />
            <div>
              <span className="row">
                <strong>{run ? <Link href={`/runs/${run}`}>{title}</Link> : title}</strong>
                {run && card.working.includes(run) && <Pill tone="busy">at work</Pill>}
                {status === 'set-aside' && <Pill tone="bad">set aside</Pill>}
              </span>
              {description && <p className="muted">{description}</p>}
              {status === 'set-aside' && <p className="muted">{reason}</p>}
              <pre className="muted">$ {check}</pre>
            </div>
          </li>
        ))}
      </ol>
      <p className="small">
        To change it: <code className="command">pawl plan {id} --edit</code>
      </p>
    </Panel>
  );
}

function SubrunStatus({ child: { outcome, passed }, won }: { child: Child; won?: boolean }): ReactNode {
  if (!outcome) return <Pill tone="busy">at work</Pill>;
  const label = passed ? 'passed' : outcome;
  return <Pill tone={passed ? 'good' : 'bad'}>{won ? 'winner' : label}</Pill>;
}

function Subrun({ child, name, won }: { child: Child; name: string; won?: boolean }): ReactNode {
  const { id, title, agent, usage, outcome, passed, reason, turns, commit } = child;
  return (
    <section className={`panel stack tight ${won ? 'won' : ''}`}>
      <div className="row">
        <h2>
          <Link href={`/runs/${id}`}>{name}</Link>
        </h2>
        <SubrunStatus child={child} won={won} />
      </div>
      {title !== name && <p>{title}</p>}
      <p className="small">
        {[agentName(agent), turns && count(turns, 'turn'), usageText(usage)].filter(Boolean).join(' · ')}
      </p>
      {outcome && !passed && <p className="muted">{reason}</p>}
      {commit && <Files id={id} commit={commit} narrow />}
    </section>
  );
}

export function Candidates({ run: { children, winner } }: { run: RunView }): ReactNode {
  const candidates = children.filter(({ kind }) => kind === 'candidate').sort((a, b) => a.number - b.number);
  return (
    <div className="stack">
      {winner && winner.reasons.length > 0 && (
        <Panel title={`Why the judge chose candidate ${winner.winner}`}>
          {keyed(winner.reasons).map(([key, reason]) => (
            <blockquote key={key}>{reason}</blockquote>
          ))}
        </Panel>
      )}
      <div className="side-by-side">
        {candidates.map((child) => (
          <Subrun key={child.id} child={child} name={`Candidate ${child.number}`} won={child.id === winner?.run} />
        ))}
      </div>
    </div>
  );
}

export function Children({ run: { children } }: { run: RunView }): ReactNode {
  return (
    <div className="stack">
      {children
        .filter(({ kind }) => kind === 'helper')
        .map((child) => (
          <Subrun key={child.id} child={child} name={`Child ${child.number}`} />
        ))}
    </div>
  );
}
