import type { ActionResult } from '../../../core/journal/action.ts';
import { ensureComment } from '../../../forge/comments.ts';
import { type ActionContext, markerFor, type Performer, requireTarget } from '../performer.ts';

export const comment: Performer<'comment'> = {
  async perform(context: ActionContext<'comment'>): Promise<ActionResult> {
    const forge = await context.openForge();
    const marker = markerFor(context, 'comment');
    const { url } = await ensureComment(forge, requireTarget(context), marker, context.action.body ?? '');
    return { status: 'done', url };
  },
  happened: async (): Promise<boolean> => false,
};
