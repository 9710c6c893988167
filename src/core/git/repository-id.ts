// How a repository is identified: by its git folder on one machine, and by its `origin` in a store that machines share.
import type { Origin } from '../goal/goal.ts';

/**
 * A key that is equal for the different ways of writing one repository's address. Stores and Temporal's schedules hold
 * these keys, so the output must never change, even for unusual input. That is why no URL parser is used here.
 */
export function addressKey(remote: string): string {
  const address = remote.replace(/^[a-z+]+:\/\/|[^/@]*@/g, '').replace(/(\.git)?\/*$/, '');
  const isLocalPath = /^[./]/.test(address);
  return isLocalPath ? address : address.replace(/:(\d+\/)?/, '/').toLowerCase();
}

/** Removes any token or password, which must not go into the store. Each machine signs in with its own. */
export function withoutLogin(remote: string): string {
  return remote.replace(/^(https?:\/\/)[^/]*@/i, '$1').replace(/^([a-z+]+:\/\/[^/:@]*):[^/]*@/i, '$1@');
}

/** The key under which a repository's loops, lessons and cases are stored. */
export function projectKey({ gitDir, remote }: Pick<Origin, 'gitDir' | 'remote'>): string {
  return remote ? addressKey(remote) : gitDir;
}

/** The name under which a repository's runs are listed. */
export function repositoryListName({ checkout, remote }: Pick<Origin, 'checkout' | 'remote'>): string {
  return remote ? addressKey(remote) : checkout;
}
