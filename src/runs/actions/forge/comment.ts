import type { Effect } from '../../../core/journal/action.ts';
import { keepComment } from '../../../forge/github/comments.ts';
import { type Deed, markerOf, type Performer } from '../performer.ts';

export const comment: Performer<'comment'> = {
  perform: (deed) => post(deed, 'comment', deed.action.body ?? ''),
  happened: async (): Promise<boolean> => false,
};

export async function post(deed: Omit<Deed, 'permit'>, topic: string, text: string): Promise<Effect> {
  const posted = await keepComment(await deed.github(), deed.item?.subject?.number, markerOf(deed, topic), text);
  return { status: 'done', url: posted.html_url };
}
