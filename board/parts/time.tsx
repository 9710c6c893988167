import { type ReactNode, useSyncExternalStore } from 'react';
import { formatDuration } from '../../src/core/shared/units.ts';

function everySecond(onTick: () => void): () => void {
  const timer = setInterval(onTick, 1000);
  return (): void => clearInterval(timer);
}

function formatRoughDuration(ms: number): string {
  // Seconds are left out after the first minute, so that a page of cards does not flicker.
  return formatDuration(Math.max(1000, Math.floor(ms / 1000) * 1000)).replace(/(?<=m)\d+s$/, '');
}

/** "3m ago" or "in 20s", kept up to date. With `bare`, only the duration, as in "3m". */
export function Time({ at, bare }: { at: number | string; bare?: boolean }): ReactNode {
  const date = new Date(at);
  const text = useSyncExternalStore(everySecond, () => {
    const past = Math.floor(Date.now() / 1000) * 1000 - date.getTime();
    if (bare) return formatRoughDuration(Math.abs(past));
    if (Math.abs(past) < 2000) return 'now';
    return past > 0 ? `${formatRoughDuration(past)} ago` : `in ${formatRoughDuration(-past)}`;
  });
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {text}
    </time>
  );
}
