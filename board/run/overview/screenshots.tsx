import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useState } from 'react';
import type { Screenshot } from '../../../src/core/views/screenshots.ts';
import type { RunView } from '../../../src/server/api/runs.ts';
import { request } from '../../api/client.ts';
import { Pending } from '../../parts/error.tsx';
import { Panel } from '../../parts/panel.tsx';
import { baseName } from '../../parts/phrases.ts';

/**
 * An image needs the token too, so it is fetched and not linked. The run's id comes from the file's path, because the
 * file may belong to a candidate.
 */
function Picture({ shot: { file, check, name, when } }: { shot: Screenshot }): ReactNode {
  const path = `runs/${file.split('/').at(-2)}/files/${encodeURIComponent(baseName(file))}`;
  const { data, error } = useQuery({
    queryKey: ['picture', path],
    queryFn: async (): Promise<Blob> => (await request(path)).blob(),
    staleTime: Number.POSITIVE_INFINITY,
  });
  const [address, setAddress] = useState<string>();
  useEffect(() => {
    if (!data) return undefined;
    const made = URL.createObjectURL(data);
    setAddress(made);
    return (): void => URL.revokeObjectURL(made);
  }, [data]);
  return (
    <figure className={when}>
      {address ? (
        <a href={address} target="_blank" rel="noreferrer">
          <img src={address} alt={`${check}, ${name}, ${when} the change`} />
        </a>
      ) : (
        <Pending error={error} />
      )}
      <figcaption className="small">
        <strong>{when === 'before' ? 'Before' : 'After'}</strong> {check} · {name}
      </figcaption>
    </figure>
  );
}

export function Screenshots({ run: { screenshots } }: { run: RunView }): ReactNode {
  if (screenshots.length === 0) return null;
  const pairs = new Map<string, Screenshot[]>();
  for (const shot of screenshots) {
    const key = `${shot.check} ${shot.name}`;
    pairs.set(key, [...(pairs.get(key) ?? []), shot]);
  }
  return (
    <Panel title="Screenshots">
      {[...pairs].map(([key, pair]) => (
        <div key={key} className="screenshots">
          {pair.map((shot) => (
            <Picture key={shot.file} shot={shot} />
          ))}
        </div>
      ))}
    </Panel>
  );
}
