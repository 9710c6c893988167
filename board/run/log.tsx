// A log is fetched and rendered one part at a time, so its size does not matter.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChevronDown, ChevronsDown, ChevronsUp, ChevronUp, Download } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { formatBytes } from '../../src/core/shared/units.ts';
import type { FileChunk, RunFile } from '../../src/runs/queries/log-files.ts';
import type { RunView } from '../../src/server/api/runs.ts';
import { get, request } from '../api/client.ts';
import { Empty, Pending } from '../parts/error.tsx';
import { toast } from '../parts/toast.tsx';

/** With neither field, the view follows the end of the log as the log grows. */
type ByteRange = { from?: number; to?: number };

async function download(path: string, name: string): Promise<void> {
  const address = URL.createObjectURL(await (await request(`${path}?whole=true`)).blob());
  Object.assign(document.createElement('a'), { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

export function Log({ id, file }: { id: string; file?: RunFile }): ReactNode {
  return file ? (
    <LogViewer key={file.name} id={id} file={file} />
  ) : (
    <Empty>Nothing was printed, or pawl gc has removed it.</Empty>
  );
}

function LogViewer({ id, file: { name, bytes } }: { id: string; file: RunFile }): ReactNode {
  const [range, setRange] = useState<ByteRange>(name.endsWith('.log') ? {} : { from: 0 });
  const box = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  const path = `runs/${id}/files/${encodeURIComponent(name)}`;
  const following = range.from === undefined && range.to === undefined;
  const { data, error } = useQuery({
    queryKey: ['piece', path, range, following && bytes],
    queryFn: (): Promise<FileChunk> => get(path, range),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  useLayoutEffect(() => {
    // Do not scroll while the user has scrolled up to read.
    if (data && (atEnd.current || !following))
      box.current?.scrollTo(0, range.from === undefined ? box.current.scrollHeight : 0);
  }, [data, range, following]);
  if (!data) return <Pending error={error} />;
  const go = (label: string, Icon: typeof Download, to: ByteRange, possible: boolean): ReactNode => {
    const move = (): void => {
      atEnd.current = true;
      setRange(to);
    };
    return (
      <button type="button" className="icon" aria-label={label} title={label} disabled={!possible} onClick={move}>
        <Icon />
      </button>
    );
  };
  const before = data.from > 0;
  const after = data.to < Math.max(bytes, data.bytes);
  const onScroll = ({
    currentTarget: { scrollTop, clientHeight, scrollHeight },
  }: {
    currentTarget: HTMLElement;
  }): void => {
    atEnd.current = scrollHeight - scrollTop - clientHeight < 40;
  };
  return (
    <div className="log">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it. */}
      <pre ref={box} tabIndex={0} onScroll={onScroll}>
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
              value={range.from ?? range.to ?? bytes}
              onChange={({ target }): void =>
                setRange(target.valueAsNumber < bytes ? { from: target.valueAsNumber } : {})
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
          onClick={(): void => void download(path, name).catch(({ message }) => toast(message))}
        >
          <Download />
        </button>
      </div>
    </div>
  );
}

/** A run's logs. The latest log is shown until the user chooses another. */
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
