import type { ForgeCache } from './forge.ts';

/** A part of `cache` whose keys belong to one repository. */
export function prefixedCache(cache: ForgeCache, prefix: string): ForgeCache {
  return {
    get: <T>(key: string): Promise<T | undefined> => cache.get(`${prefix} ${key}`),
    set: (key: string, value: unknown): Promise<void> => cache.set(`${prefix} ${key}`, value),
  };
}
