// What tells one repository from another: its git folder on one machine, and its `origin` in a store that many share.
import type { Origin } from '../goal/goal.ts';

/** The same for every way of writing one repository's address. */
export function addressKey(remote: string): string {
  const address = remote.replace(/^[a-z+]+:\/\/|[^/@]*@/g, '').replace(/(\.git)?\/*$/, '');
  return /^[./]/.test(address) ? address : address.replace(/:(\d+\/)?/, '/').toLowerCase();
}

/** Each machine signs in by itself, so no token goes into the store. */
export function withoutLogin(remote: string): string {
  return remote.replace(/^(https?:\/\/)[^/]*@/i, '$1').replace(/^([a-z+]+:\/\/[^/:@]*):[^/]*@/i, '$1@');
}

/** What its loops, lessons and cases are kept under. */
export function projectOf({ gitDir, remote }: Pick<Origin, 'gitDir' | 'remote'>): string {
  return remote ? addressKey(remote) : gitDir;
}

/** What its runs are listed under. */
export function listedAs({ checkout, remote }: Pick<Origin, 'checkout' | 'remote'>): string {
  return remote ? addressKey(remote) : checkout;
}
