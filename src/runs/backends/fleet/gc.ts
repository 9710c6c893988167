// What runs leave in a shared store, on `origin` and in this machine's mirrors.
import { keptAfter } from '../../../core/run/failover.ts';
import { deleteRunFiles, runsWithFiles } from '../../../store/tables/run-files.ts';
import { diskUsage, removeTree } from '../../../workspace/files.ts';
import { findCheckout } from '../../../workspace/git/checkout.ts';
import { checkpointRef } from '../../../workspace/git/refs.ts';
import { openRepository } from '../../../workspace/git/repository.ts';
import { dropRefs, isMirror, type RunRef, sharedRefs } from '../../../workspace/mirrors/mirror.ts';
import { abandonedClones, allMirrors, mirroredRefs, shrinkMirror } from '../../../workspace/mirrors/upkeep.ts';
import type { Host } from '../../host.ts';
import { Journal } from '../../journal.ts';

export interface SharedGcOptions {
  /** Only runs that ended before this time are cleared. */
  before: number;
  /** Whether to remove results that may exist only on origin. */
  results: boolean;
  dryRun: boolean;
}

export interface SharedGcResult {
  /** How many runs' logs were removed from the database. */
  logs: number;
  /** How many refs were removed from origin. */
  refs: number;
  /** The old runs whose results stay on origin. */
  keptResults: string[];
}

export async function clearShared(host: Host, clearing: SharedGcOptions): Promise<SharedGcResult> {
  const { store } = host;
  const logged = await oldAmong(
    host,
    await store.withRetry((db) => runsWithFiles(db, clearing.before)),
    clearing.before,
  );
  for (const { run } of clearing.dryRun ? [] : logged) await store.transaction((db) => deleteRunFiles(db, run));
  return { logs: logged.length, ...(await clearRefs(host, clearing)) };
}

/** Clears the origin of the checkout that pawl was started in, if there is one. */
async function clearRefs(
  host: Host,
  { before, results, dryRun }: SharedGcOptions,
): Promise<Omit<SharedGcResult, 'logs'>> {
  const place = await findCheckout(process.cwd(), host.env).catch(() => undefined);
  if (!place?.remote || isMirror(place)) return { refs: 0, keptResults: [] };
  const repository = await openRepository(place, host.env);
  const old = await oldAmong(host, await sharedRefs(repository), before);
  const here = new Set((await mirroredRefs(place.checkout, host.env)).map(({ ref }) => ref));
  const kept: RunRef[] = [];
  for (const run of results ? [] : new Set(old.map(({ run }) => run))) {
    const { state } = await Journal.open(host.store, run);
    const refs = state.spec.parent ? [] : keptAfter(state).map((commit) => checkpointRef(run, commit));
    kept.push(...old.filter(({ ref }) => refs.includes(ref) && !here.has(ref)));
  }
  const dropped = old.filter((each) => !kept.includes(each)).map(({ ref }) => ref);
  if (!dryRun) await dropRefs(repository, dropped);
  return { refs: dropped.length, keptResults: kept.map(({ run }) => run) };
}

/** Returns the bytes that this freed. */
export async function shrinkMirrors(host: Host, before: number): Promise<number> {
  const { store, env } = host;
  let freed = 0;
  for (const clone of abandonedClones(store.home)) {
    freed += await diskUsage(clone);
    await removeTree(clone);
  }
  for (const mirror of allMirrors(store.home)) {
    const size = await diskUsage(mirror);
    const refs = (await oldAmong(host, await mirroredRefs(mirror, env), before)).map(({ ref }) => ref);
    await shrinkMirror(mirror, env, refs);
    freed += Math.max(0, size - (await diskUsage(mirror)));
  }
  return freed;
}

/** A child is as old as the run that it is part of. */
async function oldAmong<T extends { run: string }>({ store }: Host, all: readonly T[], before: number): Promise<T[]> {
  const old = new Set<string>();
  for (const run of new Set(all.map(({ run }) => run))) {
    let result = (await store.find(run))?.result;
    while (result?.parent) result = (await store.find(result.parent))?.result;
    if (result?.outcome && result.outcome !== 'needs-human' && Date.parse(result.updatedAt) <= before) old.add(run);
  }
  return all.filter(({ run }) => old.has(run));
}
