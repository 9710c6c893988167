import { useQuery } from '@tanstack/react-query';
import { lazy, type ReactNode, useState } from 'react';
import type { ReviewedFile } from '../../../src/core/views/diff-order.ts';
import type { RunView } from '../../../src/server/api/runs.ts';
import { get } from '../../api/client.ts';
import { Boundary } from '../../parts/boundary.tsx';
import { Empty, Pending } from '../../parts/error.tsx';
import { Choice } from '../../parts/panel.tsx';
import { count } from '../../parts/phrases.ts';
import { Pill } from '../../parts/status.tsx';

const Patch = lazy(() => import('./patch.tsx'));

/** Files are open from the start until they add up to this many lines. Drawing more would hold the page up. */
const LINES_OPEN = 1500;

function Lines({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className="tally">
      <ins>+{added}</ins> <del>−{removed}</del>
    </span>
  );
}

function File({
  id,
  file,
  first,
  split,
}: {
  id: string;
  file: ReviewedFile;
  first: boolean;
  split: boolean;
}): ReactNode {
  const [open, setOpen] = useState(first);
  const { path, care, status, patch } = file;
  return (
    <details
      className={`file ${care ?? ''}`}
      open={open}
      onToggle={({ currentTarget }): void => setOpen(currentTarget.open)}
    >
      <summary>
        <code>{path}</code> {care && <Pill tone="warn">{care}</Pill>} {status !== 'changed' && <Pill>{status}</Pill>}{' '}
        <Lines {...file} />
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

/** `commit` is what the answer is expected to show, so that a new one is asked for. With `turn`, that turn's own change. */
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
  const sum = (part: 'added' | 'removed', files = data.files): number =>
    files.reduce((total, file) => total + file[part], 0);
  let lines = 0;
  return (
    <div className="stack">
      {!narrow && (
        <div className="row spread small">
          <span>
            {count(data.files.length, 'file')} <Lines added={sum('added')} removed={sum('removed')} />
          </span>
          <span className="wide">
            <Choice label="Layout" options={['Unified', 'Split'] as const} value={layout} onChange={setLayout} />
          </span>
        </div>
      )}
      {data.files.map((file) => {
        const size = file.added + file.removed + 10;
        const first = lines + size <= LINES_OPEN;
        lines += first ? size : 0;
        return <File key={file.path} id={id} file={file} first={first} split={layout === 'Split'} />;
      })}
    </div>
  );
}

export function Change({ run: { id, approval, commit } }: { run: RunView }): ReactNode {
  return <Files id={id} commit={approval?.commit ?? commit} />;
}
