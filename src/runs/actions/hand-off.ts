import { loopFilesOf } from '../../config/paths.ts';
import type { Effect } from '../../core/journal/action.ts';
import type { ItemRef } from '../../core/loops/item.ts';
import { addTrigger } from '../../store/tables/triggers.ts';
import type { ActionContext, Performer } from './performer.ts';

/** The item becomes a delivery to the other loop, which takes it once, at its own level and within its own budget. */
export const handOff: Performer<'hand-off'> = {
  async perform({ store, repository, permit: { loop }, item, action }: ActionContext<'hand-off'>): Promise<Effect> {
    if (!loopFilesOf(repository.checkout).has(loop))
      return { status: 'refused', note: `There is no loop ${loop} in .pawl/loops.` };
    // The other loop reads the item afresh, and has no source that would bring it back after a change.
    const subject = item?.subject && { ...item.subject, labels: undefined, revision: undefined };
    const trigger = { kind: 'delivery', item: { ...(item as ItemRef), subject, body: action.body } } as const;
    const fresh = await store.lockedTransaction((db) => addTrigger(db, { project: repository.project, loop }, trigger));
    return { status: 'done', note: `The loop ${loop} ${fresh ? 'has it' : 'had it already'}.` };
  },
  happened: async (): Promise<boolean> => false,
};
