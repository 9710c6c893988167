import { useQuery } from '@tanstack/react-query';
import { lazy, type ReactNode, useState } from 'react';
import { count } from '../../../src/core/shared/units.ts';
import type { ReviewedFile } from '../../../src/core/views/diff-order.ts';
import type { RunView } from '../../../src/server/api/runs.ts';
import { get } from '../../api/client.ts';
import { useMayAct } from '../../api/queries.ts';
import { Boundary } from '../../parts/boundary.tsx';
import { CommandLine } from '../../parts/command.tsx';
import { Empty, Pending } from '../../parts/error.tsx';
import { useKeys } from '../../parts/keys.ts';
import { Choice, keyed, Panel } from '../../parts/panel.tsx';
import { Pill } from '../../parts/status.tsx';
import type { Annotations } from '../review/annotations.tsx';
import { Comment } from '../review/comment.tsx';
import { useReviewDraft } from '../review/drafts.ts';
import { LastReview } from '../review/last-review.tsx';

const Patch = lazy(() => import('./patch.tsx'));

/** Files start open until they add up to this many lines. Rendering more would block the page. */
const LINES_OPEN = 1500;

function LineCounts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className="tally">
      <ins>+{added}</ins> <del>−{removed}</del>
    </span>
  );
}

function File({
  id,
  file,
  initiallyOpen,
  split,
  annotations,
}: {
  id: string;
  file: ReviewedFile;
  initiallyOpen: boolean;
  split: boolean;
  annotations?: Annotations;
}): ReactNode {
  const [open, setOpen] = useState(initiallyOpen);
  const { path, care, status, patch } = file;
  const missed = annotations?.faults.filter((fault) => fault.file === path).length ?? 0;
  return (
    <details
      className={`file ${care ?? ''}`}
      open={open}
      onToggle={({ currentTarget }): void => setOpen(currentTarget.open)}
    >
      <summary>
        <code>{path}</code> {care && <Pill tone="warn">{care}</Pill>} {status !== 'changed' && <Pill>{status}</Pill>}{' '}
        {missed > 0 && <Pill tone="warn">{count(missed, 'fault')} unnoticed</Pill>}
        <LineCounts {...file} />
      </summary>
      {open && (
        <Boundary>
          {patch === null ? (
            <Empty>
              Too large to show here. To read it: <CommandLine args={`diff ${id}`} />
            </Empty>
          ) : (
            <Patch path={path} patch={patch} split={split} annotations={annotations} />
          )}
        </Boundary>
      )}
    </details>
  );
}

/**
 * `commit` is only part of the query's key, so that a new commit fetches the diff again. With `checkpoint`, only that
 * checkpoint's own change is shown.
 */
export function Files({
  id,
  commit,
  checkpoint,
  narrow,
  annotations,
}: {
  id: string;
  commit?: string;
  checkpoint?: number;
  narrow?: boolean;
  annotations?: Annotations;
}): ReactNode {
  const [layout, setLayout] = useState<'Unified' | 'Split'>('Unified');
  const { data, error } = useQuery({
    queryKey: ['diff', id, commit, checkpoint],
    queryFn: (): Promise<{ files: ReviewedFile[] }> => get(`runs/${id}/diff`, { checkpoint }),
  });
  if (!data) return <Pending error={error} />;
  if (data.files.length === 0) return <Empty>No change.</Empty>;
  const sum = (part: 'added' | 'removed'): number => data.files.reduce((total, file) => total + file[part], 0);
  let lines = 0;
  return (
    <div className="stack">
      {!narrow && (
        <div className="row spread small">
          <span>
            {count(data.files.length, 'file')} <LineCounts added={sum('added')} removed={sum('removed')} />
            {annotations?.draft && ' · To comment, choose a line’s number.'}
          </span>
          <span className="wide">
            <Choice label="Layout" options={['Unified', 'Split'] as const} value={layout} onChange={setLayout} />
          </span>
        </div>
      )}
      {data.files.map((file) => {
        const size = file.added + file.removed + 10;
        const initiallyOpen = lines + size <= LINES_OPEN;
        if (initiallyOpen) lines += size;
        return (
          <File
            key={file.path}
            id={id}
            file={file}
            initiallyOpen={initiallyOpen}
            split={layout === 'Split'}
            annotations={annotations}
          />
        );
      })}
    </div>
  );
}

export function Change({ run }: { run: RunView }): ReactNode {
  const { id, shownCommit: commit, missedFaults, offers, comments } = run;
  const draft = useReviewDraft(id);
  const mayComment = useMayAct() && (offers.note || offers.revise);
  const faults = missedFaults?.commit === commit ? missedFaults.faults : [];
  const last = run.checkpoints.at(-1);
  const earlier = draft.comments.filter((comment) => comment.commit !== commit);
  useKeys({ c: (): void => document.querySelector<HTMLElement>('.line-number')?.focus() });
  return (
    <>
      {comments.length > 0 && <LastReview run={run} />}
      {last?.by === 'person' && last.touched.length > 0 && last.commit !== commit && (
        <Panel title="A person’s edit, which is not on the branch">
          <Files id={id} commit={last.commit} checkpoint={run.checkpoints.length - 1} narrow />
        </Panel>
      )}
      {earlier.length > 0 && (
        <Panel title="Your comments on an earlier version">
          {keyed(earlier).map(([key, comment]) => (
            <Comment key={key} comment={comment} draft={draft} showsPlace />
          ))}
        </Panel>
      )}
      <Files id={id} commit={commit} annotations={{ commit, faults, draft: mayComment ? draft : undefined }} />
    </>
  );
}
