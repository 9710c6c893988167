// The source `comments`: each recent comment as an item.
import type { RecentComment } from '../../core/forge/types.ts';
import { type Item, truncateMiddle } from '../../core/loops/item.ts';
import type { SourceOf } from '../../core/loops/source.ts';
import { oneLine } from '../../core/shared/text.ts';
import { selectTrustedPosts, withoutOwnPosts } from '../authors.ts';
import type { Forge } from '../forge.ts';

/** A loop that edits gets only the collaborators' comments. A loop that only reports gets everybody's, as feedback. */
export async function listCommentItems(forge: Forge, source: SourceOf<'comments'>, edits: boolean): Promise<Item[]> {
  const all = await forge.sampleComments(source.sinceMs);
  all.sort((a, b) => Date.parse(a.updatedAt) - Date.parse(b.updatedAt) || a.id - b.id);
  const fromPeople = all.filter(({ author }) => !author?.isBot);
  const comments = edits ? await selectTrustedPosts(forge, fromPeople) : await withoutOwnPosts(forge, fromPeople);
  return comments.map(commentToItem);
}

function commentToItem({ id, kind, number, isOnPull, author, body = '', url, path }: RecentComment): Item {
  return {
    id: `${kind}-${id}`,
    ...(path && { data: { path } }),
    title: `${author?.login} on #${number}: ${oneLine(body, 80)}`,
    url,
    revision: '',
    body: truncateMiddle(body, 8000),
    outside: true,
    subject: { type: 'other', number, isPull: isOnPull },
  };
}
