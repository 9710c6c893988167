import type { Effect } from '../../core/actions/action.ts';
import { bears, marked } from '../../core/forge/posts.ts';
import { findOwn } from '../../forge/people.ts';
import type { Post } from '../../forge/types.ts';
import { type Deed, markerOf, type Performer } from '../performer.ts';

/** A loop has one comment on an item, and edits it in place. That also makes it safe to perform twice. */
export const comment: Performer<'comment'> = {
  perform: (deed) => post(deed, 'comment', deed.action.body ?? ''),
  happened: async (): Promise<boolean> => false,
};

export async function post(deed: Omit<Deed, 'permit'>, topic: string, text: string): Promise<Effect> {
  const [github, marker] = [await deed.github(), markerOf(deed, topic)];
  const path = `/issues/${deed.item?.subject?.number}/comments`;
  const earlier = await findOwn(github, await github.list<Post>(path), { loop: marker.loop, topic });
  const body = { body: marked(text, marker) };
  const write = (): Promise<Post> =>
    earlier ? github.write('PATCH', `/issues/comments/${earlier.id}`, body) : github.write('POST', path, body);
  return { status: 'done', url: (earlier && bears(earlier, marker) ? earlier : await write()).html_url };
}
