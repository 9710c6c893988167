import { type ReactNode, useSyncExternalStore } from 'react';
import { formatDuration } from '../../src/core/shared/units.ts';

function everySecond(onTick: () => void): () => void {
  const timer = setInterval(onTick, 1000);
  return (): void => clearInterval(timer);
}

function roughly(ms: number): string {
  return formatDuration(Math.max(1000, Math.floor(ms / 1000) * 1000)).replace(/(?<=[a-z])\d+[a-z]$/, '');
}

/** "3m ago" or "in 20s", kept up to date. With `bare`, only the distance. */
export function Time({ at, bare }: { at: number | string; bare?: boolean }): ReactNode {
  const date = new Date(at);
  const text = useSyncExternalStore(everySecond, () => {
    const past = Math.floor(Date.now() / 1000) * 1000 - date.getTime();
    if (bare) return roughly(Math.abs(past));
    return Math.abs(past) < 2000 ? 'now' : past > 0 ? `${roughly(past)} ago` : `in ${roughly(-past)}`;
  });
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {text}
    </time>
  );
}
