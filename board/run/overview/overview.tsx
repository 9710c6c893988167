import { lazy, type ReactNode } from 'react';
import { count, formatDuration } from '../../../src/core/shared/units.ts';
import type { RunView } from '../../../src/server/api/runs.ts';
import { Boundary } from '../../parts/boundary.tsx';
import { Message } from '../../parts/command.tsx';
import { Facts, keyed, Panel } from '../../parts/panel.tsx';
import { agentNames, usageText } from '../../parts/phrases.ts';
import { Prose } from '../../parts/prose.tsx';
import { Failures } from './failures.tsx';
import { GoalPanel } from './goal.tsx';
import { Proof } from './proof.tsx';
import { Screenshots } from './screenshots.tsx';

const Chart = lazy(() => import('./chart.tsx'));

export function Overview({ run }: { run: RunView }): ReactNode {
  const { report, checkpoints, failures, card, spend, notes, warnings, flaky } = run;
  const remarks = [...notes.map((note) => `Note: ${note}`), ...warnings, ...flaky.map((name) => `Flaky: ${name}`)];
  const where = run.checked || run.conversation ? 'in the latest work' : 'at the best checkpoint';
  const names = agentNames(spend.map(({ agent }) => agent));
  return (
    <div className="columns">
      <div className="stack">
        {report && (
          <Panel title="Report">
            <Prose text={report} />
          </Panel>
        )}
        {!report && !run.checked && checkpoints.filter(({ failing }) => failing !== undefined).length > 1 && (
          <Boundary>
            <Chart run={run} />
          </Boundary>
        )}
        {failures.length > 0 && (
          <Panel
            title="Failing"
            aside={
              <span className="small">
                {count(card.failing ?? failures.length, 'failure')} {where}
              </span>
            }
          >
            <Failures failures={failures} />
          </Panel>
        )}
        <Proof run={run} />
        <Screenshots run={run} />
        {remarks.length > 0 && (
          <Panel title="Notes and warnings">
            <ul className="lines">
              {keyed(remarks).map(([key, text]) => (
                <li key={key}>
                  <Message text={text} />
                </li>
              ))}
            </ul>
          </Panel>
        )}
      </div>
      <div className="stack">
        <GoalPanel run={run} />
        {spend.length > 0 && (
          <Panel title="Spend" aside={<span className="small">{formatDuration(run.workedMs)} of work</span>}>
            <Facts
              rows={Object.fromEntries(
                spend.map(({ role, agent, calls, usage }) => [
                  `${role} · ${names.get(agent)}`,
                  `${calls}× · ${usageText(usage)}`,
                ]),
              )}
            />
          </Panel>
        )}
      </div>
    </div>
  );
}
