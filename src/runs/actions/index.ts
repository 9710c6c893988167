import type { ActionKind, Effect } from '../../core/journal/action.ts';
import { PawlError } from '../../core/shared/errors.ts';
import { ForgeError, RateLimited } from '../../forge/errors.ts';
import { whyStale } from '../../forge/github/staleness.ts';
import { command } from './command.ts';
import { assign } from './forge/assign.ts';
import { close } from './forge/close.ts';
import { comment } from './forge/comment.ts';
import { label } from './forge/label.ts';
import { merge } from './forge/merge.ts';
import { openIssue } from './forge/open-issue.ts';
import { openPr } from './forge/open-pr.ts';
import { rerun } from './forge/rerun.ts';
import { handOff } from './hand-off.ts';
import { notify } from './notify.ts';
import type { ActionContext, Performer } from './performer.ts';
import { push } from './push.ts';

const PERFORMERS: { [Kind in ActionKind]: Performer<Kind> } = {
  push,
  rebase: push,
  notify,
  command,
  comment,
  label,
  assign,
  close,
  rerun,
  merge,
  'open-pr': openPr,
  'open-issue': openIssue,
  'hand-off': handOff,
};

function performerOf({ permit }: ActionContext): Performer {
  return PERFORMERS[permit.kind] as Performer;
}

/** A rate limit is thrown on, since it only has to be waited out. */
async function guarded<T>(status: Effect['status'], work: () => Promise<T>): Promise<T | Effect> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof RateLimited || !(error instanceof PawlError)) throw error;
    return { status, note: error.message };
  }
}

/** What became of an action that was started before. Undefined if it is to be performed. */
export function reconcile(actionContext: ActionContext): Promise<Effect | undefined> {
  return guarded('unknown', async (): Promise<Effect | undefined> => {
    const happened = await performerOf(actionContext).happened(actionContext);
    if (happened === undefined) return { status: 'unknown', note: 'pawl was interrupted before it had the answer.' };
    return happened === true
      ? { status: 'done', note: 'It was found done after an interruption.' }
      : happened || undefined;
  });
}

/** Reads the live state of the action's subject. Undefined if the action is still wanted. A failed read is no yes. */
export function objectionTo(actionContext: ActionContext): Promise<Effect | undefined> {
  const { item, state, order } = actionContext;
  const own = state.delivery.actionPlan?.actions.find(({ status, commit }) => status === 'done' && commit)?.commit;
  return guarded('failed', async (): Promise<Effect | undefined> => {
    const why =
      item?.subject &&
      item.subject.type !== 'other' &&
      (await whyStale(await actionContext.github(), item.subject, own));
    // In a digest, the actions on the other items still stand.
    return why
      ? { status: order.items.length > 1 ? 'refused' : 'stale', note: `${why} The work is dropped.` }
      : undefined;
  });
}

/** A write that GitHub answered with a fault of its own may have gone through, so pawl looks before it tries once more. */
export function performAction(actionContext: ActionContext): Promise<Effect> {
  return guarded('failed', async () => {
    try {
      return await performerOf(actionContext).perform(actionContext);
    } catch (error) {
      if (!(error instanceof ForgeError) || (error.status ?? 500) < 500) throw error;
      return (await reconcile(actionContext)) ?? performerOf(actionContext).perform(actionContext);
    }
  });
}
