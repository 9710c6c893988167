import { useQuery } from '@tanstack/react-query';
import { lazy, type ReactNode, useState } from 'react';
import { count } from '../../../src/core/shared/units.ts';
import type { ReviewedFile } from '../../../src/core/views/diff-order.ts';
import type { RunView } from '../../../src/server/api/runs.ts';
import { get } from '../../api/client.ts';
import { Boundary } from '../../parts/boundary.tsx';
import { Empty, Pending } from '../../parts/error.tsx';
import { Choice } from '../../parts/panel.tsx';
import { Pill } from '../../parts/status.tsx';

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
}: {
  id: string;
  file: ReviewedFile;
  initiallyOpen: boolean;
  split: boolean;
}): ReactNode {
  const [open, setOpen] = useState(initiallyOpen);
  const { path, care, status, patch } = file;
  return (
    <details
      className={`file ${care ?? ''}`}
      open={open}
      onToggle={({ currentTarget }): void => setOpen(currentTarget.open)}
    >
      <summary>
        <code>{path}</code> {care && <Pill tone="warn">{care}</Pill>} {status !== 'changed' && <Pill>{status}</Pill>}{' '}
        <LineCounts {...file} />
      </summary>
      {open && (
        <Boundary>
          {patch === null ? (
            <Empty>
              Too large to show here. To read it: <code>pawl diff {id}</code>
            </Empty>
          ) : (
            <Patch path={path} patch={patch} split={split} />
          )}
        </Boundary>
      )}
    </details>
  );
}

/**
 * `commit` is only part of the query's key, so that a new commit fetches the diff again. With `turn`, only that turn's
 * change is shown.
 */
export function Files({
  id,
  commit,
  turn,
  narrow,
}: {
  id: string;
  commit?: string;
  turn?: number;
  narrow?: boolean;
}): ReactNode {
  const [layout, setLayout] = useState<'Unified' | 'Split'>('Unified');
  const { data, error } = useQuery({
    queryKey: ['diff', id, commit, turn],
    queryFn: (): Promise<{ files: ReviewedFile[] }> => get(`runs/${id}/diff`, { turn, only: turn && true }),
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
        return <File key={file.path} id={id} file={file} initiallyOpen={initiallyOpen} split={layout === 'Split'} />;
      })}
    </div>
  );
}

export function Change({ run: { id, approval, commit } }: { run: RunView }): ReactNode {
  return <Files id={id} commit={approval?.commit ?? commit} />;
}
