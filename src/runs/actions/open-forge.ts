// Opening the repository's GitHub, and the traces by which pawl knows its own doings there.
import { createHash } from 'node:crypto';
import { findLogin, type Login, type Memo } from '../../forge/github/auth.ts';
import type { GitHub } from '../../forge/github/client.ts';
import type { Store } from '../../store/store.ts';
import { readCache, writeCache } from '../../store/tables/cache.ts';
import { remotesOf } from '../../workspace/git/remote.ts';
import type { Repository } from '../../workspace/git/repository.ts';

/** An event that comes later than this after pawl's own doing is somebody else's. */
const TRACE_MS = 60 * 60_000;
/** `gh` renews its token, so it is asked again now and then. */
const LOGIN_MS = 10 * 60_000;

const logins = new WeakMap<Store, { gitDir: string; login: Login; at: number }>();

/** One that is `urgent` may use the part of the rate limit that sources leave. */
export async function openGitHub(
  repository: Repository,
  store: Store,
  urgent = false,
  beforeWrite?: () => Promise<void>,
): Promise<GitHub> {
  let known = logins.get(store);
  if (!known || known.gitDir !== repository.gitDir || Date.now() - known.at > LOGIN_MS) {
    const login = await findLogin((await remotesOf(repository)).get('origin'), repository.env);
    known = { login, gitDir: repository.gitDir, at: Date.now() };
    logins.set(store, known);
  }
  const { api, token, owner, name } = known.login;
  const account = createHash('sha256').update(`${api} ${token}`).digest('hex').slice(0, 12);
  // Limits are the token's. An answer is only ever reused when GitHub says that it still holds for the token that asks.
  const scoped = (key: string): string =>
    key === 'limit' || key === 'reserve' ? `${key} ${account}` : `${api}/${owner}/${name} ${key}`;
  const memo: Memo = {
    get: (key) => store.withRetry((db) => readCache(db, scoped(key))),
    set: (key, value) => store.withRetry((db) => writeCache(db, scoped(key), value)),
  };
  return new (await import('../../forge/github/client.ts')).GitHub(known.login, memo, urgent, beforeWrite);
}

export function leaveTrace(store: Store, project: string, trace: string): Promise<void> {
  return store.withRetry((db) => writeCache(db, `${project} ${trace}`, Date.now()));
}

export async function hasTrace(store: Store, project: string, traces: readonly string[]): Promise<boolean> {
  for (const trace of traces) {
    const at = await store.withRetry((db) => readCache<number>(db, `${project} ${trace}`));
    if (at !== undefined && (trace.startsWith('did pushed') || Date.now() - at < TRACE_MS)) return true;
  }
  return false;
}
