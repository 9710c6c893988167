import type { Effect } from '../../../core/journal/action.ts';
import { keepComment } from '../../../forge/github/comments.ts';
import { type ActionContext, markerOf, type Performer } from '../performer.ts';

export const comment: Performer<'comment'> = {
  perform: (actionContext) => post(actionContext, 'comment', actionContext.action.body ?? ''),
  happened: async (): Promise<boolean> => false,
};

export async function post(actionContext: Omit<ActionContext, 'permit'>, topic: string, text: string): Promise<Effect> {
  const posted = await keepComment(
    await actionContext.github(),
    actionContext.item?.subject?.number,
    markerOf(actionContext, topic),
    text,
  );
  return { status: 'done', url: posted.html_url };
}
