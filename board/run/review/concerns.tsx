import type { ReactNode } from 'react';
import { type Concern, isAboutTests } from '../../../src/core/journal/concern.ts';
import { revealHiddenCharacters } from '../../../src/core/views/hidden-characters.ts';
import { keyed, Panel } from '../../parts/panel.tsx';
import { Pill } from '../../parts/status.tsx';

function Ruling({ concern: { ruling, needsPerson } }: { concern: Concern }): ReactNode {
  if (!ruling)
    return <p className="muted">{needsPerson ? 'Only a person can accept this.' : 'Nobody has ruled on it.'}</p>;
  const { by, accepted, quote, why } = ruling;
  return (
    <div>
      <Pill
        tone={accepted ? 'good' : 'bad'}
      >{`${by === 'person' ? 'A person' : 'The verifier'} ${accepted ? 'accepts' : 'refuses'} it`}</Pill>{' '}
      {why}
      {quote && <blockquote>The goal says: “{quote}”</blockquote>}
    </div>
  );
}

function Version({ title, code, tone }: { title: string; code?: string; tone: string }): ReactNode {
  return (
    <figure>
      <figcaption className="small">{title}</figcaption>
      <pre className={`excerpt ${tone}`}>{code ? revealHiddenCharacters(code) : 'Nothing'}</pre>
    </figure>
  );
}

export function Concerns({ concerns }: { concerns: readonly Concern[] }): ReactNode {
  return (
    <Panel title="Concerns">
      <ul className="stack concerns">
        {keyed(concerns).map(([key, concern]) => {
          const { file, line, detail, before, after, failsOnBase } = concern;
          const subject = isAboutTests(concern) ? 'expectation' : 'code';
          return (
            <li key={key} className="stack tight">
              <p>
                <code>{revealHiddenCharacters(line ? `${file}:${line}` : file)}</code> {revealHiddenCharacters(detail)}
              </p>
              {(before || after) && (
                <div className="pair">
                  <Version title={`The old ${subject}`} code={before} tone="old" />
                  <Version title={`The new ${subject}`} code={after} tone="new" />
                </div>
              )}
              {failsOnBase !== undefined && (
                <p className="small">{`The new test ${failsOnBase ? 'fails' : 'also passes'} on the old code.`}</p>
              )}
              <Ruling concern={concern} />
            </li>
          );
        })}
      </ul>
    </Panel>
  );
}
