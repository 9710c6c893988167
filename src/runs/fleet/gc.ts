// What runs leave in a shared store, on `origin` and in this machine's mirrors.
import { forgetPieces } from '../../store/pieces.ts';
import { findCheckout } from '../../workspace/checkout.ts';
import { sizeOf } from '../../workspace/files.ts';
import { dropRefs, type RunRef, sharedRefs } from '../../workspace/mirror.ts';
import { allMirrors, mirroredRefs, shrinkMirror } from '../../workspace/mirror-upkeep.ts';
import { openRepository } from '../../workspace/repository.ts';
import type { Host } from '../host.ts';

/** Removes the logs and the refs of runs that ended before then. Returns the bytes that this freed on this machine. */
export async function clearShared(host: Host, before: number): Promise<number> {
  const { store, env } = host;
  await store.alone((db) => forgetPieces(db, before));
  let freed = 0;
  for (const mirror of allMirrors(store.home)) {
    const size = await sizeOf(mirror);
    await shrinkMirror(mirror, env, await oldAmong(host, await mirroredRefs(mirror, env), before));
    freed += Math.max(0, size - (await sizeOf(mirror)));
  }
  const place = await findCheckout(process.cwd(), env).catch(() => undefined);
  if (place?.remote) {
    const repository = await openRepository(place, env);
    await dropRefs(repository, await oldAmong(host, await sharedRefs(repository), before));
  }
  return freed;
}

async function oldAmong({ store }: Host, refs: readonly RunRef[], before: number): Promise<string[]> {
  const old = new Set<string>();
  for (const run of new Set(refs.map(({ run }) => run))) {
    let result = (await store.find(run))?.result;
    while (result?.parent) result = (await store.find(result.parent))?.result;
    if (result?.outcome && result.outcome !== 'needs-human' && Date.parse(result.updatedAt) <= before) old.add(run);
  }
  return refs.filter(({ run }) => old.has(run)).map(({ ref }) => ref);
}
