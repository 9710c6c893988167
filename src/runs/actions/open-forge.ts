import type { Forge, ForgeOptions, ForgeSession } from '../../forge/forge.ts';
import { chooseProvider } from '../../forge/registry.ts';
import type { Store } from '../../store/store.ts';
import { readCache, writeCache } from '../../store/tables/cache.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import { readOriginAddress } from './origin-address.ts';

/** A program such as `gh` renews its token, so pawl signs in again after this long. */
const SESSION_MS = 10 * 60_000;

const sessions = new WeakMap<Store, { gitDir: string; session: ForgeSession; at: number }>();

/** Opens the forge that the repository's `origin` is on. Each call gives a new object, with no `omissions` yet. */
export async function openForge(
  repository: Repository,
  store: Store,
  options: Omit<ForgeOptions, 'cache'>,
): Promise<Forge> {
  const session = await signIn(repository, store);
  return session.open({
    ...options,
    cache: {
      get: (key) => store.withRetry((db) => readCache(db, key)),
      set: (key, value) => store.withRetry((db) => writeCache(db, key, value)),
    },
  });
}

async function signIn(repository: Repository, store: Store): Promise<ForgeSession> {
  const known = sessions.get(store);
  if (known?.gitDir === repository.gitDir && Date.now() - known.at <= SESSION_MS) return known.session;
  const origin = await readOriginAddress(repository);
  const provider = await chooseProvider(repository.env, async () => origin);
  const session = await provider.signIn(origin, repository.env);
  sessions.set(store, { session, gitDir: repository.gitDir, at: Date.now() });
  return session;
}
