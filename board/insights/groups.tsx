import { type ReactNode, useState } from 'react';
import { COLUMNS, groupName } from '../../src/core/learning/insights/format.ts';
import type { Dimension, Insights } from '../../src/core/learning/insights/insights.ts';
import { Choice, Panel } from '../parts/panel.tsx';
import { agentNames } from '../parts/phrases.ts';

const DIMENSIONS: Dimension[] = ['loop', 'agent', 'model', 'period'];

export function Groups({ insights: { by } }: { insights: Insights }): ReactNode {
  const [dimension, choose] = useState<Dimension>(by.loop.length > 1 ? 'loop' : 'agent');
  const names = agentNames(by[dimension].flatMap(({ name }) => name ?? []));
  return (
    <Panel
      title={`By ${dimension}`}
      aside={<Choice label="Group by" options={DIMENSIONS} value={dimension} onChange={choose} />}
    >
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: on a narrow screen it scrolls, and a keyboard must reach it */}
      <section className="groups" tabIndex={0} aria-label={`Figures by ${dimension}`}>
        <table>
          <thead>
            <tr>
              <td />
              {COLUMNS.map(([heading]) => (
                <th key={heading} scope="col">
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {by[dimension].map((group) => (
              <tr key={group.name}>
                <th scope="row" title={group.name ?? undefined}>
                  {names.get(group.name ?? '') ?? groupName(dimension, group.name)}
                </th>
                {COLUMNS.map(([heading, cell]) => (
                  <td key={heading}>{cell(group)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
    </Panel>
  );
}
