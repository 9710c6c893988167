import { ciStateOf } from '../../../core/forge/ci/status.ts';
import { ownActionKey } from '../../../core/forge/events.ts';
import { whyNotMergeable } from '../../../core/forge/subject.ts';
import type { ActionResult } from '../../../core/journal/action.ts';
import { hasStatus } from '../../../forge/errors.ts';
import { awaitMergeState } from '../../../forge/merge-state.ts';
import { recordOwnAction } from '../own-actions.ts';
import { type ActionContext, type Performer, requireTarget } from '../performer.ts';

/** Merges only the commit that the run saw, and only if its CI is green and the forge reports no obstacle. */
export const merge: Performer<'merge'> = {
  async perform(context: ActionContext<'merge'>): Promise<ActionResult> {
    const { number } = requireTarget(context);
    const commit = context.item?.subject?.head ?? '';
    const forge = await context.openForge();
    const pull = await awaitMergeState(forge, await forge.getPull(number));
    const obstacle = whyNotMergeable(pull, commit, forge.name);
    if (obstacle) return refuse(obstacle);
    const ci = ciStateOf((await forge.readCi(commit)).statuses);
    if (ci !== 'green') return refuse(`its CI is ${ci}`);
    await recordOwnAction(context, ownActionKey('closed', number));
    const result = await forge.mergePull(number, commit, context.permission.method).catch(asRefusal);
    if (typeof result !== 'string') return result;
    if (result === 'merged') return { status: 'done' };
    return {
      status: 'done',
      note: `It is in the merge queue, and ${forge.name} merges it if the queue’s checks pass.`,
    };
  },

  async happened(context: ActionContext<'merge'>): Promise<boolean> {
    const forge = await context.openForge();
    const pull = await forge.getPull(requireTarget(context).number);
    return pull.state === 'merged';
  },
};

function refuse(why: string): ActionResult {
  return { status: 'refused', note: `It is not merged, because ${why}.` };
}

/** A forge answers 405 if a rule of the branch forbids the merge. Gitea does not show such rules beforehand. */
function asRefusal(error: unknown): ActionResult {
  if (!hasStatus(error, [405])) throw error;
  return { status: 'refused', note: `It is not merged. ${error.message}` };
}
