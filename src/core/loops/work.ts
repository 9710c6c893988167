// From a source's items, or from triggers, to the jobs that are worth a run.
import { branchRefusal, type Job } from './admission.ts';
import { type Attempt, standingOfItem, supersededBy } from './fate.ts';
import type { Item } from './item.ts';
import type { Level, Loop } from './loop.ts';

/** More are left for the next fire. */
const DIGEST_ITEMS = 200;

/** A reason to fire. */
export interface Trigger {
  kind: 'slot' | 'files' | 'delivery' | 'hand';
  /** The work itself, for a loop with no source. Its id is the trigger's. */
  item: Item;
}

export interface Work extends Job {
  /** It was set off by edits in the checkout, and so starts from those. */
  uncommitted: boolean;
  /** Earlier runs on the item that this one makes pointless. */
  supersedes: string[];
}

export interface Skip {
  /** Its id, or `*` for the whole fire. */
  item: string;
  reason: string;
}

export interface Sorted {
  jobs: Work[];
  skipped: Skip[];
  /** The ids of the items that need nothing more. */
  handled: string[];
}

/** A trigger that is its own item is tried once: a delivery never runs twice. */
export function sortWork(
  loop: Loop,
  level: Level,
  items: readonly Item[],
  attempts: ReadonlyMap<string, Attempt[]>,
  triggers: readonly Trigger[],
): Sorted {
  const sorted: Sorted = { jobs: [], skipped: [], handled: [] };
  const edited = new Set(triggers.filter(({ kind }) => kind === 'files').map(({ item }) => item.id));
  const fresh = items.filter((item) => {
    const earlier = attempts.get(item.id) ?? [];
    const standing = loop.source
      ? standingOfItem(item, earlier, level, loop.attempts)
      : earlier.length > 0
        ? 'handled'
        : 'new';
    const reason =
      standing === 'new' ? branchRefusal(loop, item.branch ?? loop.branch) : standing !== 'handled' && standing.skip;
    if (standing === 'handled') sorted.handled.push(item.id);
    if (reason) sorted.skipped.push({ item: item.id, reason });
    return standing === 'new' && !reason;
  });
  const groups = loop.digest
    ? [fresh.slice(0, DIGEST_ITEMS)].filter(({ length }) => length > 0)
    : fresh.map((item) => [item]);
  sorted.jobs = groups.map((group) => {
    const branch = (loop.digest ? undefined : group[0]?.branch) ?? loop.branch;
    return {
      items: group,
      branch,
      uncommitted: !branch && (loop.source ? edited.size > 0 : group.some(({ id }) => edited.has(id))),
      supersedes: loop.digest ? [] : group.flatMap((item) => supersededBy(item, attempts.get(item.id) ?? [])),
    };
  });
  return sorted;
}
