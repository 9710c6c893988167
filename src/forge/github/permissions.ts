// Whose words count.
import { bears, isMarked, type Marker } from '../../core/forge/markers.ts';
import { orElse } from '../errors.ts';
import type { GitHub } from './client.ts';
import type { Post } from './types.ts';

type Authored = Pick<Post, 'user' | 'author_association' | 'body'>;

/** A member of the organisation may have no more than read access, so GitHub is asked. */
export async function canWrite(github: GitHub, { user, author_association: tie }: Authored): Promise<boolean> {
  if (!user || user.type === 'Bot') return false;
  if (tie === 'OWNER') return true;
  const answer = await github
    .get<{ permission: string }>(`/collaborators/${encodeURIComponent(user.login)}/permission`)
    .catch(orElse([404], { permission: 'none' }))
    .catch(orElse([403], undefined));
  if (answer) return ['admin', 'maintain', 'write'].includes(answer.permission);
  // A token that may not ask gets 403, and then only an invited collaborator counts.
  if (tie === 'MEMBER')
    github.gaps.set(
      `@${user.login}`,
      `The comments of ${user.login} are left out: GitHub answered 403 when asked whether they can write to ${github.fullName}. Use a token that may read collaborators’ permissions.`,
    );
  return tie === 'COLLABORATOR';
}

/** Anybody can copy a marker, so the author must be one that pawl could be. */
export async function isOwn(github: GitHub, post: Authored): Promise<boolean> {
  if (!isMarked(post) || !post.user) return false;
  return post.user.type === 'Bot' || (await github.hasPostedAs(post.user.login)) || canWrite(github, post);
}

export async function notOwn<Each extends Authored>(github: GitHub, posts: readonly Each[]): Promise<Each[]> {
  const kept: Each[] = [];
  for (const post of posts) if (!(await isOwn(github, post))) kept.push(post);
  return kept;
}

/** The posts that may steer an agent: those of people who can write to the repository, and never pawl's own. */
export async function steering<Each extends Authored>(github: GitHub, posts: readonly Each[]): Promise<Each[]> {
  const known = new Map<string | undefined, boolean>();
  const kept: Each[] = [];
  for (const post of posts.filter((each) => !isMarked(each))) {
    const trusted = known.get(post.user?.login) ?? (await canWrite(github, post));
    known.set(post.user?.login, trusted);
    if (trusted) kept.push(post);
  }
  return kept;
}

/** pawl's own post with this marker. */
export async function findOwn<Each extends Authored>(
  github: GitHub,
  posts: readonly Each[],
  marker: Partial<Marker>,
): Promise<Each | undefined> {
  for (const post of posts.filter((each) => bears(each, marker))) {
    if (await isOwn(github, post)) return post;
  }
  return undefined;
}
