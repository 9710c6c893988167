// Listing a loop's items, and sorting out those that want a run.
import { branchRefusal } from '../core/loops/admission.ts';
import type { Level, Loop } from '../core/loops/loop.ts';
import { isFromGitHub } from '../core/loops/source.ts';
import { branchOf, matterOf, type Sorted, sortWork, type Trigger } from '../core/loops/work.ts';
import { attemptsOfOthers, attemptsOn } from '../store/books.ts';
import { changeState } from '../store/loops.ts';
import { defaultBranchOf } from '../workspace/remote.ts';
import type { Begun } from './firing.ts';
import { keyOf, type Project, repositoryOf } from './project.ts';
import { type Listing, listItems } from './sources/index.ts';

export async function findWork(begun: Begun, triggers: Trigger[]): Promise<{ sorted: Sorted; listing: Listing }> {
  const { project, level, ticket } = begun;
  const { loop } = begun.definition;
  const key = keyOf(project, loop.name);
  await project.store.write((db) => changeState(db, key, { firedAt: Date.now() }));
  const found = await lookForWork(project, loop, level, triggers);
  const open = found.listing.items.filter((item) => !branchRefusal(loop, branchOf(item, loop.branch))).length;
  if (loop.source) await project.store.write((db) => changeState(db, key, { open }));
  project.turnstile.found(ticket, loop.edits ? found.sorted.jobs.map(({ branch }) => branch) : []);
  return found;
}

/** Starts nothing. */
export async function lookForWork(
  project: Project,
  loop: Loop,
  level: Level,
  triggers: Trigger[],
): Promise<{ sorted: Sorted; listing: Listing }> {
  const key = keyOf(project, loop.name);
  const listing = await listItems(project, loop, level, triggers);
  const { items } = listing;
  // What comes from GitHub, or goes there, is about the repository as it is there, and not about this checkout.
  const remote =
    loop.source?.some(isFromGitHub) ||
    loop.permits.some(({ kind }) => kind === 'open-pr') ||
    items.some(({ subject }) => subject);
  const needed = remote && !loop.branch && items.some((item) => loop.digest || !item.branch);
  const branch = needed ? await defaultBranchOf(await repositoryOf(project)) : loop.branch;
  const attempts = await project.store.read(async (db) => {
    const own = await attemptsOn(
      db,
      key,
      items.map(({ id }) => id),
    );
    for (const item of items) {
      const matter = matterOf(loop, level, item, branchOf(item, branch));
      if (matter) own.set(item.id, [...(await attemptsOfOthers(db, key, matter)), ...(own.get(item.id) ?? [])]);
    }
    return own;
  });
  return { listing, sorted: sortWork(loop, level, { items, attempts, triggers, branch, now: Date.now() }) };
}
