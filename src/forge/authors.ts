// Whose posts may steer an agent, and which posts are pawl's own.
import { isMarked, type Marker, matchesMarker } from '../core/forge/markers.ts';
import type { Authored } from '../core/forge/types.ts';
import type { Forge } from './forge.ts';

/** A member of the organisation may have only read access, so the forge is asked. */
export async function canAuthorWrite(forge: Forge, { author, association }: Authored): Promise<boolean> {
  if (!author || author.isBot) return false;
  if (association === 'owner') return true;
  const hasAccess = await forge.hasWriteAccess(author.login);
  if (hasAccess !== undefined) return hasAccess;
  // The token is not allowed to ask, so only an invited collaborator counts.
  if (association === 'member') {
    forge.omissions.set(
      `@${author.login}`,
      `The comments of ${author.login} are left out: ${forge.name} answered 403 when asked whether they can write to ${forge.repository}. Use a token that may read collaborators’ permissions.`,
    );
  }
  return association === 'collaborator';
}

/** Call this with each post that pawl creates. The login that pawl posts under need not have write access. */
export async function rememberOwnLogin(forge: Forge, { author }: Authored): Promise<void> {
  if (author) await forge.cache.set(`author ${author.login}`, true);
}

/** Anybody can copy a marker, so the author must also be an account that pawl could be using. */
export async function isOwnPost(forge: Forge, post: Authored): Promise<boolean> {
  const { author } = post;
  if (!isMarked(post) || !author) return false;
  if (author.isBot || (await forge.cache.get<boolean>(`author ${author.login}`))) return true;
  return canAuthorWrite(forge, post);
}

export async function withoutOwnPosts<Each extends Authored>(forge: Forge, posts: readonly Each[]): Promise<Each[]> {
  const kept: Each[] = [];
  for (const post of posts) {
    if (!(await isOwnPost(forge, post))) kept.push(post);
  }
  return kept;
}

/** The posts that may steer an agent: those of people who can write to the repository, and never pawl's own. */
export async function selectTrustedPosts<Each extends Authored>(forge: Forge, posts: readonly Each[]): Promise<Each[]> {
  const trustByLogin = new Map<string | undefined, boolean>();
  const kept: Each[] = [];
  for (const post of posts.filter((each) => !isMarked(each))) {
    const isTrusted = trustByLogin.get(post.author?.login) ?? (await canAuthorWrite(forge, post));
    trustByLogin.set(post.author?.login, isTrusted);
    if (isTrusted) kept.push(post);
  }
  return kept;
}

/** The first post that pawl wrote for this loop and topic. */
export async function findOwnPost<Each extends Authored>(
  forge: Forge,
  posts: readonly Each[],
  { loop, topic }: Pick<Marker, 'loop' | 'topic'>,
): Promise<Each | undefined> {
  for (const post of posts.filter((each) => matchesMarker(each, { loop, topic }))) {
    if (await isOwnPost(forge, post)) return post;
  }
  return undefined;
}
