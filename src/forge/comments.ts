import { addMarker, type Marker, matchesMarker } from '../core/forge/markers.ts';
import type { Target } from '../core/forge/subject.ts';
import type { IssueComment } from '../core/forge/types.ts';
import { findOwnPost, rememberOwnLogin } from './authors.ts';
import type { Forge } from './forge.ts';

/** A loop has one comment for each topic on an item, and edits that comment in place. So this is safe to call twice. */
export async function ensureComment(forge: Forge, target: Target, marker: Marker, text: string): Promise<IssueComment> {
  const earlier = await findOwnPost(forge, await forge.listComments(target), marker);
  const body = addMarker(text, marker);
  if (earlier) return matchesMarker(earlier, marker) ? earlier : forge.updateComment(target, earlier.id, body);
  const created = await forge.createComment(target, body);
  await rememberOwnLogin(forge, created);
  return created;
}
