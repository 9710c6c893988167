// The comments that were sent last, each with what has changed at it since.
import { useQuery } from '@tanstack/react-query';
import { lazy, type ReactNode } from 'react';
import { describeLines } from '../../../src/core/journal/review.ts';
import type { CommentOutcome } from '../../../src/core/views/review.ts';
import type { RunView } from '../../../src/server/api/runs.ts';
import { get } from '../../api/client.ts';
import { Boundary } from '../../parts/boundary.tsx';
import { Pending } from '../../parts/error.tsx';
import { keyed, Panel } from '../../parts/panel.tsx';
import { Pill, type Tone } from '../../parts/status.tsx';

const Patch = lazy(() => import('../changes/patch.tsx'));

const CHANGES: Record<CommentOutcome['changed'], readonly [string, Tone]> = {
  lines: ['Changed since', 'good'],
  file: ['Only other lines of the file changed', 'warn'],
  nothing: ['Nothing changed in this file', 'warn'],
};

function Outcome({ comment, isAtWork }: { comment: CommentOutcome; isAtWork: boolean }): ReactNode {
  const { path, code, text, changed, patch } = comment;
  const [label, tone] = isAtWork && changed !== 'lines' ? (['With the agent', 'busy'] as const) : CHANGES[changed];
  return (
    <li className="pair">
      <div className="stack tight">
        <span className="small">
          <code>{path}</code> {describeLines(comment)}
        </span>
        <blockquote className="goal">{text}</blockquote>
        <span>
          <Pill tone={tone}>{label}</Pill>
        </span>
      </div>
      {patch ? (
        <div className="file">
          <Boundary>
            <Patch path={path} patch={patch} split={false} />
          </Boundary>
        </div>
      ) : (
        <pre className="excerpt">{code}</pre>
      )}
    </li>
  );
}

export function LastReview({ run: { id, comments, shownCommit, outcome } }: { run: RunView }): ReactNode {
  const { data, error } = useQuery({
    queryKey: ['review', id, shownCommit, comments],
    queryFn: (): Promise<CommentOutcome[]> => get(`runs/${id}/review`),
  });
  return (
    <Panel title="Since the review">
      {!data && <Pending error={error} />}
      <ul className="stack">
        {keyed(data ?? []).map(([key, comment]) => (
          <Outcome key={key} comment={comment} isAtWork={outcome === null} />
        ))}
      </ul>
    </Panel>
  );
}
