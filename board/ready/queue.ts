import type { QueuedRun } from '../../src/core/landing/entries.ts';
import { useBoard } from '../api/queries.ts';

/** The runs that a landing is working on, with that landing's id. */
export function useQueued(): Map<string, QueuedRun & { landing: string }> {
  const running = useBoard({}).data?.lanes.running ?? [];
  const entries = running.flatMap(({ id: landing, queue = [] }) => queue.map((entry) => ({ ...entry, landing })));
  const open = entries.filter(({ status }) => status !== 'set-aside' && status !== 'landed');
  return new Map(open.map((entry) => [entry.id, entry]));
}
