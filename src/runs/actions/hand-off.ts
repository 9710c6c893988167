import { listLoopFiles } from '../../config/paths.ts';
import type { ActionResult } from '../../core/journal/action.ts';
import type { ItemRef } from '../../core/loops/item.ts';
import { addTrigger } from '../../store/tables/triggers.ts';
import type { ActionContext, Performer } from './performer.ts';

/** Stores the item as a trigger of the other loop. That loop takes the item once, at its own level and budget. */
export const handOff: Performer<'hand-off'> = {
  async perform({
    store,
    repository,
    permission: { loop },
    item,
    action,
  }: ActionContext<'hand-off'>): Promise<ActionResult> {
    if (!listLoopFiles(repository.checkout).has(loop))
      return { status: 'refused', note: `There is no loop ${loop} in .pawl/loops.` };
    // A change must not make the item stale: the other loop reads it again, and has no source that would list it anew.
    const subject = item?.subject && { ...item.subject, labels: undefined, revision: undefined };
    const trigger = { kind: 'delivery', item: { ...(item as ItemRef), subject, body: action.body } } as const;
    const isNew = await store.lockedTransaction((db) => addTrigger(db, { project: repository.project, loop }, trigger));
    return { status: 'done', note: `The loop ${loop} ${isNew ? 'has it' : 'had it already'}.` };
  },
  happened: async (): Promise<boolean> => false,
};
