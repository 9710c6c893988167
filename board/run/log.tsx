// A log is read and drawn one piece at a time, so its size does not matter.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChevronDown, ChevronsDown, ChevronsUp, ChevronUp, Download } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { formatBytes } from '../../src/core/shared/units.ts';
import type { Piece, RunFile } from '../../src/runs/queries/log-files.ts';
import type { RunView } from '../../src/server/api/runs.ts';
import { get, request } from '../api/client.ts';
import { Empty, Pending } from '../parts/error.tsx';
import { toast } from '../parts/toast.tsx';

/** With neither, the end, as it grows. */
type Place = { from?: number; to?: number };

async function save(path: string, name: string): Promise<void> {
  const address = URL.createObjectURL(await (await request(`${path}?whole=true`)).blob());
  Object.assign(document.createElement('a'), { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

export function Log({ id, file }: { id: string; file?: RunFile }): ReactNode {
  return file ? (
    <Pieces key={file.name} id={id} file={file} />
  ) : (
    <Empty>Nothing was printed, or pawl gc has removed it.</Empty>
  );
}

function Pieces({ id, file: { name, bytes } }: { id: string; file: RunFile }): ReactNode {
  const [place, setPlace] = useState<Place>(name.endsWith('.log') ? {} : { from: 0 });
  const box = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  const path = `runs/${id}/files/${encodeURIComponent(name)}`;
  const following = place.from === undefined && place.to === undefined;
  const { data, error } = useQuery({
    queryKey: ['piece', path, place, following && bytes],
    queryFn: (): Promise<Piece> => get(path, place),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  useLayoutEffect(() => {
    // Somebody who has scrolled up to read is left there.
    if (data && (atEnd.current || !following))
      box.current?.scrollTo(0, place.from === undefined ? box.current.scrollHeight : 0);
  }, [data, place, following]);
  if (!data) return <Pending error={error} />;
  const go = (label: string, Icon: typeof Download, to: Place, possible: boolean): ReactNode => {
    const move = (): void => {
      atEnd.current = true;
      setPlace(to);
    };
    return (
      <button type="button" className="icon" aria-label={label} title={label} disabled={!possible} onClick={move}>
        <Icon />
      </button>
    );
  };
  const before = data.from > 0;
  const after = data.to < Math.max(bytes, data.bytes);
  const track = ({
    currentTarget: { scrollTop, clientHeight, scrollHeight },
  }: {
    currentTarget: HTMLElement;
  }): void => {
    atEnd.current = scrollHeight - scrollTop - clientHeight < 40;
  };
  return (
    <div className="log">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it. */}
      <pre ref={box} tabIndex={0} onScroll={track}>
        {data.text}
      </pre>
      <div className="row small">
        <span className="grow">
          {before || after
            ? `${formatBytes(data.from)} to ${formatBytes(data.to)} of ${formatBytes(bytes)}`
            : formatBytes(bytes)}
        </span>
        {(before || after) && (
          <>
            <input
              type="range"
              className="wide"
              aria-label="Place in the file"
              max={bytes}
              value={place.from ?? place.to ?? bytes}
              onChange={({ target }): void =>
                setPlace(target.valueAsNumber < bytes ? { from: target.valueAsNumber } : {})
              }
            />
            {go('Beginning', ChevronsUp, { from: 0 }, before)}
            {go('Earlier', ChevronUp, { to: data.from }, before)}
            {go('Later', ChevronDown, { from: data.to }, after)}
            {go('End', ChevronsDown, {}, after)}
          </>
        )}
        <button
          type="button"
          className="icon"
          aria-label="Download"
          title="Download"
          onClick={(): void => void save(path, name).catch(({ message }) => toast(message))}
        >
          <Download />
        </button>
      </div>
    </div>
  );
}

/** Until one is chosen, it shows the latest. */
export function Logs({ run: { id, logs } }: { run: RunView }): ReactNode {
  const [chosen, choose] = useState<string>();
  const files = logs.filter(({ name }) => !name.endsWith('.png'));
  const file = files.find(({ name }) => name === chosen) ?? files.findLast(({ name }) => name.endsWith('.log'));
  return (
    <div className="stack">
      {files.length > 0 && (
        <select
          aria-label="File"
          className="log-choice"
          value={file?.name}
          onChange={({ target }): void => choose(target.value)}
        >
          {files.map(({ name, bytes }) => (
            <option key={name} value={name}>
              {name.replace(/^\d+-|\.log$|\.md$/g, '')} ({formatBytes(bytes)})
            </option>
          ))}
        </select>
      )}
      <Log id={id} file={file} />
    </div>
  );
}
