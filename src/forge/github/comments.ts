import { bears, type Marker, marked } from '../../core/forge/markers.ts';
import type { GitHub } from './client.ts';
import { findOwn } from './permissions.ts';
import type { Post } from './types.ts';

/** A loop has one comment for a topic on an item, and edits it in place. That also makes it safe to do twice. */
export async function keepComment(
  github: GitHub,
  number: number | undefined,
  marker: Marker,
  text: string,
): Promise<Post> {
  const path = `/issues/${number}/comments`;
  const earlier = await findOwn(github, await github.list<Post>(path), { loop: marker.loop, topic: marker.topic });
  const body = { body: marked(text, marker) };
  if (!earlier) return github.write('POST', path, body);
  return bears(earlier, marker) ? earlier : github.write('PATCH', `/issues/comments/${earlier.id}`, body);
}
