import type { JournalEntry } from '../../journal/events.ts';
import type { TimeState } from '../../journal/state.ts';

export function nextTime(time: TimeState, { type, at, workedMs }: JournalEntry): TimeState {
  return {
    createdAt: time.createdAt,
    updatedAt: at,
    activeAt: type === 'tick' ? time.activeAt : at,
    endedAt: type === 'ended' ? at : time.endedAt,
    workedMs: Math.max(time.workedMs, workedMs),
  };
}
