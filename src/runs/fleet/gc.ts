// What runs leave in a shared store and on `origin`.
import { forgetPieces } from '../../store/pieces.ts';
import { findCheckout } from '../../workspace/checkout.ts';
import { dropRefs, sharedRefs } from '../../workspace/mirror.ts';
import { openRepository } from '../../workspace/repository.ts';
import type { Host } from '../host.ts';

/** The logs in the store of runs that ended before then, and their refs on the origin of this checkout. */
export async function clearShared({ store, env }: Host, before: number): Promise<void> {
  await store.alone((db) => forgetPieces(db, before));
  const place = await findCheckout(process.cwd(), env).catch(() => undefined);
  if (!place?.remote) return;
  const repository = await openRepository(place, env);
  const old: string[] = [];
  for (const { run, ref } of await sharedRefs(repository)) {
    let result = (await store.find(run))?.result;
    while (result?.parent) result = (await store.find(result.parent))?.result;
    if (result?.outcome && result.outcome !== 'needs-human' && Date.parse(result.updatedAt) <= before) old.push(ref);
  }
  await dropRefs(repository, old);
}
