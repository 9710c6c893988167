import { ciStateOf } from '../../../core/forge/ci/status.ts';
import { ownActionKey } from '../../../core/forge/events.ts';
import { whyNotMergeable } from '../../../core/forge/subject.ts';
import type { ActionResult } from '../../../core/journal/action.ts';
import { recordOwnAction } from '../own-actions.ts';
import { type ActionContext, type Performer, targetNumber } from '../performer.ts';

/** Merges only the commit that the run saw, and only if its CI is green and the forge reports no obstacle. */
export const merge: Performer<'merge'> = {
  async perform(context: ActionContext<'merge'>): Promise<ActionResult> {
    const number = targetNumber(context);
    const commit = context.item?.subject?.head ?? '';
    const forge = await context.openForge();
    const obstacle = whyNotMergeable(await forge.getPull(number), commit, forge.name);
    if (obstacle) return refuse(obstacle);
    const ci = ciStateOf((await forge.readCi(commit)).statuses);
    if (ci !== 'green') return refuse(`its CI is ${ci}`);
    await recordOwnAction(context, ownActionKey('closed', number));
    await forge.mergePull(number, commit, context.permission.method);
    return { status: 'done' };
  },

  async happened(context: ActionContext<'merge'>): Promise<boolean> {
    const forge = await context.openForge();
    const pull = await forge.getPull(targetNumber(context));
    return pull.state === 'merged';
  },
};

function refuse(why: string): ActionResult {
  return { status: 'refused', note: `It is not merged, because ${why}.` };
}
