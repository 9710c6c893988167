import { lazy, type ReactNode } from 'react';
import { Boundary } from './boundary.tsx';

const Markdown = lazy(() => import('./markdown.tsx'));

export function Prose({ text }: { text: string }): ReactNode {
  return (
    <Boundary>
      <Markdown text={text} />
    </Boundary>
  );
}
