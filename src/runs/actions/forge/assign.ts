import { ownActionKey } from '../../../core/forge/events.ts';
import type { ActionResult } from '../../../core/journal/action.ts';
import { formatList } from '../../../core/shared/text.ts';
import { recordOwnAction } from '../own-actions.ts';
import { type ActionContext, type Performer, requireTarget } from '../performer.ts';

export const assign: Performer<'assign'> = {
  async perform(context: ActionContext<'assign'>): Promise<ActionResult> {
    const target = requireTarget(context);
    const logins = (context.action.values ?? []).map((login) => login.replace(/^@/, ''));
    for (const login of logins) await recordOwnAction(context, ownActionKey('assigned', target.number, login));
    const forge = await context.openForge();
    const assigned = await forge.addAssignees(target, logins);
    // A forge may silently ignore people who cannot be assigned.
    const ignored = logins.filter((login) => !assigned.some((each) => each.toLowerCase() === login.toLowerCase()));
    const note = ignored.length > 0 ? `${forge.name} would not assign ${formatList(ignored)}.` : undefined;
    return { status: ignored.length === logins.length ? 'refused' : 'done', note };
  },
  happened: async (): Promise<boolean> => false,
};
