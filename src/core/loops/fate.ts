// What a run comes to for its loop, and what that means for the item.
import type { RunState } from '../state.ts';
import { count } from '../text.ts';
import type { Item } from './item.ts';
import type { Level } from './loop.ts';

/**
 * - `open`, `suspended`: it has not ended, or ended only because pawl was shut down. The loop goes on with it.
 * - `waiting`: for a person. `done`: it ended well, and nobody has judged it.
 * - `failed`, `capped`, `stale`: it ended unmet, by its own fault, by the daily budget, or because the world moved on.
 * - `excused`: it could not work, for a reason that says nothing of the item.
 * - `stopped`: by a person.
 */
export type Fate =
  | 'open'
  | 'suspended'
  | 'waiting'
  | 'done'
  | 'accepted'
  | 'rejected'
  | 'failed'
  | 'capped'
  | 'stale'
  | 'excused'
  | 'stopped';

const BY_CAUSE = {
  shutdown: 'suspended',
  daily: 'capped',
  stale: 'stale',
  superseded: 'capped',
  account: 'excused',
  login: 'excused',
} as const satisfies Record<string, Fate>;

export function fateOf({ ending, opinion, order, agenda }: RunState): Fate {
  if (!ending) return 'open';
  if (opinion === 'rejected') return opinion;
  if (ending.cause) return BY_CAUSE[ending.cause];
  switch (ending.outcome) {
    case 'needs-human':
      return opinion === 'accepted' && !ending.approval ? opinion : 'waiting';
    case 'stopped':
      return 'stopped';
    case 'met':
    case 'reported':
      // At `auto` nobody is asked, so what was performed stands until a person rejects it.
      return (
        opinion ??
        (order?.level === 'auto' && agenda?.actions.some(({ status }) => status === 'done') ? 'accepted' : 'done')
      );
    case 'already-met':
      return 'done';
    default:
      return 'failed';
  }
}

/** An earlier run on an item. */
export interface Attempt {
  run: string;
  revision: string;
  level: Level;
  fate: Fate;
  /** The commit that it pushed. */
  pushed?: string;
}

/** Whether an item wants a run, needs nothing, or is left alone for a reason worth telling. */
export function standingOfItem(
  item: Item,
  attempts: readonly Attempt[],
  level: Level,
  allowed: number,
): 'new' | 'handled' | { skip: string } {
  const ownPush = item.revision.length >= 7 && attempts.some(({ pushed }) => pushed?.startsWith(item.revision));
  // A report did not do the work, so a loop that has been raised takes the item up again.
  const tries = attempts.filter(
    (attempt) => attempt.revision === item.revision && (level === 'report' || attempt.level !== 'report'),
  );
  const last = (...fates: Fate[]): string | undefined => tries.findLast(({ fate }) => fates.includes(fate))?.run;
  if (ownPush || last('done', 'accepted', 'rejected')) return 'handled';
  const [waiting, open, stopped] = [last('waiting'), last('open', 'suspended'), last('stopped')];
  if (waiting) return { skip: `Run ${waiting} is waiting for a person.` };
  if (open) return { skip: `Run ${open} has not ended.` };
  if (stopped) return { skip: `A person stopped run ${stopped}. To go on: pawl resume ${stopped}` };
  const unmet = tries.filter(({ fate }) => fate !== 'excused');
  if (unmet.length < allowed) return 'new';
  return {
    skip: `It ended unmet in ${count(unmet.length, 'attempt')}, which is the limit. The last was run ${unmet.at(-1)?.run}.`,
  };
}

/** The earlier runs that still ask for a person, and that a new run on the item makes pointless. */
export function supersededBy(item: Item, attempts: readonly Attempt[]): string[] {
  return attempts
    .filter(({ fate, revision }) => fate === 'stale' || (fate === 'waiting' && revision !== item.revision))
    .map(({ run }) => run);
}
