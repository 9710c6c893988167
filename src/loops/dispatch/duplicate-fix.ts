// A red branch gets one fix at a time. A fix must make all of the checks pass, so a second fix would repeat the first.
import { ruleFor } from '../../core/actions/rules.ts';
import { isSameRedStreak } from '../../core/forge/ci/red-streak.ts';
import type { Item } from '../../core/loops/item.ts';
import { readRun } from '../../runs/queries/runs.ts';
import { readAttempts } from '../../store/tables/loop-runs.ts';
import { toLoopKey } from '../project.ts';
import type { FireContext } from './types.ts';

/** Returns a reason to skip the failure, if another failure on its branch already has a fix in this red streak. */
export async function whyDuplicateFix(
  { project, definition, listing }: FireContext,
  item: Item,
): Promise<string | undefined> {
  const branch = item.subject?.workflows?.branch;
  if (!branch) return undefined;
  const others = listing.items.filter(({ id, subject }) => id !== item.id && subject?.workflows?.branch === branch);
  const key = toLoopKey(project, definition.loop.name);
  const attempts = await project.store.withRetry((db) =>
    readAttempts(
      db,
      key,
      others.map(({ id }) => id),
    ),
  );
  for (const other of others) {
    for (const { run, status, revision } of attempts.get(other.id) ?? []) {
      if (!['waiting', 'proposed', 'rejected'].includes(status) || !isSameRedStreak(revision, other.revision)) continue;
      const state = (await readRun(project, run)).state;
      const { actionPlan } = state.delivery;
      if (actionPlan?.actions.some((action) => ruleFor(action)?.delivers))
        return `Run ${run} has a fix for what fails here on ${branch}, which ${status === 'rejected' ? 'a person rejected' : 'waits for a person'}.`;
    }
  }
  return undefined;
}
