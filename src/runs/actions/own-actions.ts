// Records what pawl does on the forge, so that a loop does not fire on the events that pawl caused. See `ownActionKey`.
import { ownActionKey } from '../../core/forge/events.ts';
import type { Store } from '../../store/store.ts';
import { readCache, writeCache } from '../../store/tables/cache.ts';
import type { ActionContext } from './performer.ts';

/** An event that comes later than this after pawl's action was caused by somebody else. */
const RECORD_MS = 60 * 60_000;

export function recordOwnAction(
  { store, repository }: Pick<ActionContext, 'store' | 'repository'>,
  key: string,
): Promise<void> {
  return store.withRetry((db) => writeCache(db, `${repository.project} ${key}`, Date.now()));
}

export async function hasOwnAction(store: Store, project: string, keys: readonly string[]): Promise<boolean> {
  for (const key of keys) {
    const at = await store.withRetry((db) => readCache<number>(db, `${project} ${key}`));
    if (at === undefined) continue;
    // The key of a push names its commit, so that record never expires.
    if (key.startsWith(ownActionKey('pushed')) || Date.now() - at < RECORD_MS) return true;
  }
  return false;
}
