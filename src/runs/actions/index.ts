import type { ActionKind, ActionResult } from '../../core/journal/action.ts';
import { pushedAction } from '../../core/journal/selectors.ts';
import { PawlError } from '../../core/shared/errors.ts';
import { isServerFailure, RateLimited } from '../../forge/errors.ts';
import { whyStale } from '../../forge/staleness.ts';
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
import { FOUND_DONE } from './performer.ts';
import { ownBranchOf, push, pushRebase } from './push.ts';

const PERFORMERS: { [Kind in ActionKind]: Performer<Kind> } = {
  push,
  rebase: pushRebase,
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

function findPerformer({ permission }: ActionContext): Performer {
  return PERFORMERS[permission.kind] as Performer;
}

/** Turns an expected error into an effect with this status. A rate limit is thrown again, since the run only has to wait. */
async function catchAsEffect<T>(status: ActionResult['status'], work: () => Promise<T>): Promise<T | ActionResult> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof RateLimited || !(error instanceof PawlError)) throw error;
    return { status, note: error.message };
  }
}

/** Finds out what happened to an action that was started earlier. Undefined if the action is still to be performed. */
export function reconcile(context: ActionContext): Promise<ActionResult | undefined> {
  return catchAsEffect('unknown', async (): Promise<ActionResult | undefined> => {
    const happened = await findPerformer(context).happened(context);
    if (happened === undefined) return { status: 'unknown', note: 'pawl was interrupted before it had the answer.' };
    if (happened === true) return { status: 'done', note: FOUND_DONE };
    return happened || undefined;
  });
}

/** Reads the current state of the action's subject. Undefined if the action is still wanted. A failed read fails the action. */
export async function checkStillWanted(context: ActionContext): Promise<ActionResult | undefined> {
  const { item, state, assignment } = context;
  const subject = item?.subject;
  if (!subject || subject.type === 'other') return undefined;
  const pushed = pushedAction(state);
  return catchAsEffect('failed', async (): Promise<ActionResult | undefined> => {
    const why = await whyStale(await context.openForge(), subject, pushed?.commit);
    if (!why) return undefined;
    // The work has been delivered, so only what was to follow it is left out.
    if (pushed) return { status: 'refused', note: why };
    // An earlier try may have pushed. pawl deletes no branch on origin, so a person must hear of it.
    const branch = context.action.kind === 'open-pr' && ownBranchOf(state);
    const note = `${why} The work is dropped.${branch ? ` Its branch ${branch} may still be on origin.` : ''}`;
    // In a digest, the actions on the other items are still performed.
    return { status: assignment.items.length > 1 ? 'refused' : 'stale', note };
  });
}

/** The forge is asked, because a failed push does not say whether the server refused it or was gone. */
export async function isForgeDown(context: Pick<ActionContext, 'openForge'>): Promise<boolean> {
  try {
    await (await context.openForge()).checkAccess();
    return false;
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    return isServerFailure(error);
  }
}

/** A write that ended in a server error may still have happened, so pawl checks that before it tries once more. */
export function performAction(context: ActionContext): Promise<ActionResult> {
  return catchAsEffect('failed', async () => {
    try {
      return await findPerformer(context).perform(context);
    } catch (error) {
      if (!isServerFailure(error)) throw error;
      return (await reconcile(context)) ?? findPerformer(context).perform(context);
    }
  });
}
