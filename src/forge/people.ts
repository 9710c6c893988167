// Whose words count.
import { bears, isOwn, type Marker } from '../core/forge/posts.ts';
import { orElse } from './errors.ts';
import type { GitHub } from './github.ts';
import type { Post } from './types.ts';

type Authored = Pick<Post, 'user' | 'author_association' | 'body'>;

/** A member of the organisation may have no more than read access, so GitHub is asked. */
export async function canWrite(github: GitHub, { user, author_association: tie }: Authored): Promise<boolean> {
  if (!user || user.type === 'Bot') return false;
  if (tie === 'OWNER') return true;
  // A token that may not ask gets 403, and then only an invited collaborator counts.
  const answer = await github
    .get<{ permission: string }>(`/collaborators/${encodeURIComponent(user.login)}/permission`)
    .catch(orElse([403, 404], undefined));
  return answer ? ['admin', 'maintain', 'write'].includes(answer.permission) : tie === 'COLLABORATOR';
}

/** The posts that may steer an agent: those of people who can write to the repository, and never pawl's own. */
export async function steering<Each extends Authored>(github: GitHub, posts: readonly Each[]): Promise<Each[]> {
  const known = new Map<string | undefined, boolean>();
  const kept: Each[] = [];
  for (const post of posts.filter((each) => !isOwn(each))) {
    const trusted = known.get(post.user?.login) ?? (await canWrite(github, post));
    known.set(post.user?.login, trusted);
    if (trusted) kept.push(post);
  }
  return kept;
}

/** pawl's own post with this marker. Anybody can copy a marker, so the author must be one that pawl could be. */
export async function findOwn<Each extends Authored>(
  github: GitHub,
  posts: readonly Each[],
  marker: Partial<Marker>,
): Promise<Each | undefined> {
  for (const post of posts.filter((each) => bears(each, marker))) {
    if (post.user?.type === 'Bot' || (await canWrite(github, post))) return post;
  }
  return undefined;
}
