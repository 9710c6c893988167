import type { JournalEntry } from '../../journal/events.ts';
import type { RunState } from '../../journal/state.ts';

/**
 * How events change one part of a run's state. Each function gets the part, the event, and the whole state as it was
 * before the event. It returns the fields that change.
 */
export type Reducer<Part, Types extends JournalEntry['type']> = {
  [Type in Types]: (part: Part, entry: Extract<JournalEntry, { type: Type }>, state: RunState) => Partial<Part>;
};

/** The entries of both lists, each once. */
export function union(known: string[], more: string[]): string[] {
  return more.length === 0 ? known : [...new Set([...known, ...more])];
}
