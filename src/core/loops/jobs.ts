// Turns a source's items, or a loop's triggers, into the jobs that need a run.
import { branchRefusal, type LoopJob } from './admission.ts';
import { type Attempt, decideItemStatus, hadNoEffect, supersededBy } from './history/run-status.ts';
import type { Item } from './item.ts';
import type { Level, Loop } from './loop.ts';
import { deliversCode } from './safeguards.ts';

/** The most items in one digest. The rest are left for the next fire. */
const DIGEST_ITEMS = 200;

/** A reason to fire. */
export interface Trigger {
  kind: 'slot' | 'files' | 'delivery' | 'hand';
  /** For a loop with no source, the item to work on. The item's id is also the trigger's id. */
  item: Item;
}

export interface PlannedJob extends LoopJob {
  /** Edits in the checkout triggered the job, so its run starts from those uncommitted edits. */
  uncommitted: boolean;
  /** The earlier runs on the item that this job replaces. */
  supersedes: string[];
}

export interface Skip {
  /** The item's id, or `*` if the whole fire was skipped. */
  item: string;
  reason: string;
}

export interface JobPlan {
  jobs: PlannedJob[];
  skipped: Skip[];
  /** The ids of the items that need nothing more. */
  handled: string[];
}

export interface FoundItems {
  items: readonly Item[];
  /** The earlier attempts, by item id. */
  attempts: ReadonlyMap<string, Attempt[]>;
  triggers: readonly Trigger[];
  /** The branch for items that name none. */
  branch?: string;
  now: number;
}

/** A key that is equal when two loops would fix the same thing. Undefined for work that delivers no code. */
export function dedupeKeyOf(loop: Loop, level: Level, item: Item, branch: string | undefined): string | undefined {
  if (level === 'report' || loop.digest || !loop.source || !deliversCode(loop.permits)) return undefined;
  const { type, number } = item.subject ?? {};
  return JSON.stringify(type && type !== 'other' ? [type, number ?? item.id] : [branch, loop.source, item.id]);
}

/**
 * The branch to work on. A fork's code has no branch in this repository, so the loop's default does not apply to it.
 */
export function branchOf(item: Item, usual: string | undefined): string | undefined {
  return item.subject?.fork ? undefined : (item.branch ?? usual);
}

export function planJobs(
  loop: Loop,
  level: Level,
  { items, attempts, triggers, branch: usual, now }: FoundItems,
): JobPlan {
  const sorted: JobPlan = { jobs: [], skipped: [], handled: [] };
  const edited = new Set(triggers.filter(({ kind }) => kind === 'files').map(({ item }) => item.id));
  // A digest that edits nothing reports on its items' branches, and works on none of them.
  const onlyLooks = loop.digest && !loop.edits;
  const fresh: Item[] = [];
  for (const item of items) {
    const earlier = attempts.get(item.id) ?? [];
    // Without a source the trigger is the item, and gets one real attempt, so that a delivery never runs twice.
    const tried = !loop.source && !earlier.every(({ status }) => hadNoEffect(status));
    const itemStatus = tried ? 'handled' : decideItemStatus(item, earlier, level, loop.attempts, now);
    if (itemStatus === 'handled') {
      sorted.handled.push(item.id);
      continue;
    }
    const branch = onlyLooks ? undefined : branchOf(item, usual);
    const reason = itemStatus === 'new' ? branchRefusal(loop, branch) : itemStatus.skip;
    if (reason) sorted.skipped.push({ item: item.id, reason });
    else fresh.push(item);
  }
  const [first] = fresh;
  const together = fresh.filter((item) => onlyLooks || (first && branchOf(item, usual) === branchOf(first, usual)));
  const groups = loop.digest
    ? [together.slice(0, DIGEST_ITEMS)].filter(({ length }) => length > 0)
    : fresh.map((item) => [item]);
  sorted.jobs = groups.map((group) => {
    const branch = onlyLooks ? usual : branchOf(group[0] as Item, usual);
    return {
      items: group,
      branch,
      uncommitted: !branch && (loop.source ? edited.size > 0 : group.some(({ id }) => edited.has(id))),
      supersedes: loop.digest ? [] : group.flatMap((item) => supersededBy(item, attempts.get(item.id) ?? [])),
    };
  });
  return sorted;
}
