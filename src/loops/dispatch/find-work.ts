// Lists a loop's items, and selects those that need a run.
import { isRedCiOverruled } from '../../core/forge/follow-pr.ts';
import { branchRefusal } from '../../core/loops/admission.ts';
import { findPusher } from '../../core/loops/history/run-status.ts';
import { branchOf, dedupeKeyOf, type JobPlan, planJobs, type Trigger } from '../../core/loops/jobs.ts';
import type { Level, Loop } from '../../core/loops/loop.ts';
import { readRun } from '../../runs/queries/runs.ts';
import { attemptsOfOthers, readAttempts } from '../../store/tables/loop-runs.ts';
import { changeState } from '../../store/tables/loops.ts';
import { type Project, toLoopKey } from '../project.ts';
import { type Listing, listItems } from '../sources/index.ts';
import { findDefaultBranch } from './default-branch.ts';
import type { ClaimedFire } from './types.ts';

export async function findWork(
  claimed: ClaimedFire,
  triggers: Trigger[],
): Promise<{ sorted: JobPlan; listing: Listing }> {
  const { project, level, queueEntry } = claimed;
  const { loop } = claimed.definition;
  const key = toLoopKey(project, loop.name);
  await project.store.lockedTransaction((db) => changeState(db, key, { firedAt: Date.now() }));
  const found = await lookForWork(project, loop, level, triggers);
  const open = found.listing.items.filter((item) => !branchRefusal(loop, branchOf(item, loop.branch))).length;
  if (loop.source) await project.store.lockedTransaction((db) => changeState(db, key, { open }));
  project.runQueue.setBranches(queueEntry, loop.edits ? found.sorted.jobs.map(({ branch }) => branch) : []);
  return found;
}

/** Like `findWork`, but it neither records a fire nor takes part in the queue. */
export async function lookForWork(
  project: Project,
  loop: Loop,
  level: Level,
  triggers: Trigger[],
): Promise<{ sorted: JobPlan; listing: Listing }> {
  const key = toLoopKey(project, loop.name);
  const listing = await listItems(project, loop, level, triggers);
  const { items } = listing;
  const needsBranch = items.some((item) => loop.digest || !item.branch);
  const fromForge = items.some(({ subject }) => subject);
  const branch = needsBranch ? await findDefaultBranch(project, loop, fromForge) : loop.branch;
  const attempts = await project.store.withRetry(async (db) => {
    const own = await readAttempts(
      db,
      key,
      items.map(({ id }) => id),
    );
    for (const item of items) {
      const dedupeKey = dedupeKeyOf(loop, level, item, branchOf(item, branch));
      if (dedupeKey) own.set(item.id, [...(await attemptsOfOthers(db, key, dedupeKey)), ...(own.get(item.id) ?? [])]);
    }
    return own;
  });
  for (const item of items.filter(({ subject }) => subject?.red)) {
    const pusher = findPusher(item, attempts.get(item.id) ?? []);
    if (pusher) pusher.released = isRedCiOverruled((await readRun(project, pusher.run)).state);
  }
  const sorted = planJobs(loop, level, { items, attempts, triggers, branch, now: Date.now() });
  return { listing, sorted: { ...sorted, skipped: [...sorted.skipped, ...listing.omissions] } };
}
