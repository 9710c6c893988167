// Frees space. Work is kept in git, on branches and under refs/pawl/, and in the worktrees of runs that have not ended.
// None of that is touched here, except for the branches of work that the user has taken, and a fleet's copies on origin
// and in mirrors.

import fs from 'node:fs';
import path from 'node:path';
import { repositoryListName } from '../core/git/repository-id.ts';
import { groupBy } from '../core/shared/lists.ts';
import { buildRunResult } from '../core/views/result.ts';
import { isAlive, type ProcessIdentity } from '../process/cleanup/owner.ts';
import { objectsFolder, runFolder } from '../store/home.ts';
import { clearCache } from '../store/tables/cache.ts';
import { deleteHandled } from '../store/tables/triggers.ts';
import { diskUsage, removeTree } from '../workspace/files.ts';
import { findCheckout } from '../workspace/git/checkout.ts';
import { hasHeldCommits } from '../workspace/git/held-commits.ts';
import { deleteBranchAt, listIdleBranches } from '../workspace/git/local-branch.ts';
import { openRepository } from '../workspace/git/repository.ts';
import { allSlots, readSlotHolder, removeSlot, slotsHeldBy, tryLeaseToRemove } from '../workspace/worktrees/pool.ts';
import { outsideRoot } from '../workspace/worktrees/pool-path.ts';
import { clearShared, type SharedGcResult, shrinkMirrors } from './backends/fleet/gc.ts';
import type { Host } from './host.ts';
import { Journal } from './journal.ts';
import { isDriven } from './queries/runs.ts';

export interface GcOptions {
  /** Remove the logs of runs that ended longer ago than this. */
  olderThanMs: number;
  /** In a fleet, also remove those runs' results from origin where this checkout does not have them. */
  results: boolean;
  dryRun: boolean;
}

export interface GcResult {
  worktrees: number;
  logs: number;
  /** The branches of runs that have landed or been applied. */
  branches: string[];
  freedBytes: number;
  /** What PAWL_HOME and its worktrees hold afterwards. */
  usedBytes: number;
  /** Worktrees that stay, because their run has not ended or is not in the store. */
  kept: { id: string; path: string; interrupted: boolean }[];
  /** Present if the store is shared. */
  fleet?: SharedGcResult;
}

/** Above this size, the oldest logs are removed whatever their age. */
const LOGS_KEPT_BYTES = 1_000_000_000;
const CACHE_KEPT_MS = 14 * 86_400_000;
const HANDLED_KEPT_MS = 90 * 86_400_000;

export async function collectGarbage(host: Host, { olderThanMs, results, dryRun }: GcOptions): Promise<GcResult> {
  const collected: GcResult = { worktrees: 0, logs: 0, branches: [], freedBytes: 0, usedBytes: 0, kept: [] };
  const remove: Remove = async (folder, how) => {
    collected.freedBytes += await diskUsage(folder);
    if (!dryRun) await how(folder);
  };
  await removeWorktrees(host, collected, dryRun, remove);
  for (const folder of await oldLogs(host, olderThanMs)) {
    await remove(folder, removeTree);
    collected.logs++;
  }
  for (const folder of await spentObjects(host)) await remove(folder, removeTree);
  collected.branches = await removeTakenBranches(host, dryRun);
  const before = Date.now() - olderThanMs;
  if (!dryRun) collected.freedBytes += await clearStore(host, before);
  if (host.store.shared) collected.fleet = await clearShared(host, { before, results, dryRun });
  return { ...collected, usedBytes: (await bytesInUse(host.store.home)) - (dryRun ? collected.freedBytes : 0) };
}

/** The commits stay under refs/pawl/. A branch that a person has committed to, or has checked out, stays too. */
async function removeTakenBranches({ store, env }: Host, dryRun: boolean): Promise<string[]> {
  const ended = (await store.list({})).map(({ result }) => result).filter(({ outcome }) => outcome);
  const removed: string[] = [];
  for (const [checkout, runs] of groupBy(ended, ({ repository }) => repository)) {
    // A shared store names a repository by its origin, so there only the current checkout is cleared.
    const place = await findCheckout(store.shared ? process.cwd() : checkout, env).catch(() => undefined);
    if (!place || repositoryListName(place) !== checkout) continue;
    const repository = await openRepository(place, env);
    const tips = await listIdleBranches(repository);
    for (const { id, branch, commit } of runs.filter((run) => tips.get(run.branch) === run.commit)) {
      // The journal decides, since a stored result may be from a release that did not record an apply there.
      const { landed, applied } = buildRunResult((await Journal.open(store, id)).state);
      if ((landed || applied) && (dryRun || (await deleteBranchAt(repository, branch, commit)))) removed.push(branch);
    }
  }
  return removed;
}

async function bytesInUse(home: string): Promise<number> {
  const pools = outsideRoot(home);
  return (await diskUsage(home)) + (pools ? await diskUsage(pools) : 0);
}

type Remove = (folder: string, how: (folder: string) => Promise<void>) => Promise<void>;

async function removeWorktrees(host: Host, collected: GcResult, dryRun: boolean, remove: Remove): Promise<void> {
  for (const slot of allSlots(host.store.home)) {
    const holder = readSlotHolder(slot);
    const run = holder ? await host.store.find(holder) : undefined;
    const driven = isDriven(run);
    const borrower = holder ? borrowerOf(holder) : undefined;
    if (borrower && isAlive(borrower)) continue;
    // A fleet's run that has ended on another machine has left nothing here that is still needed.
    const moved = run?.result.fleet !== undefined && run.result.outcome !== null;
    if (holder && !borrower && !moved) collected.kept.push({ id: holder, path: slot, interrupted: !driven });
    else if (dryRun || holder !== undefined || tryLeaseToRemove(slot)) {
      await remove(slot, removeSlot);
      collected.worktrees++;
    }
  }
}

/** Returns the bytes that this freed in PAWL_HOME. */
async function clearStore(host: Host, before: number): Promise<number> {
  await host.store.lockedTransaction((db) => deleteHandled(db, Date.now() - HANDLED_KEPT_MS));
  await host.store.lockedTransaction((db) => clearCache(db, Date.now() - CACHE_KEPT_MS));
  return host.store.shared ? shrinkMirrors(host, before) : 0;
}

/** The process that holds a slot without being a run, as an audit does. Such a slot holds no work. */
function borrowerOf(holder: string): ProcessIdentity | undefined {
  const owner = /^(?:gc|audit) (.*)$/.exec(holder)?.[1];
  return owner ? JSON.parse(owner) : undefined;
}

/** The leftover object folders of runs that have ended and hold no commit back. */
async function spentObjects({ store }: Host): Promise<string[]> {
  const parent = path.dirname(objectsFolder(store.home, 'any'));
  const spent: string[] = [];
  for (const id of fs.existsSync(parent) ? fs.readdirSync(parent) : []) {
    const run = await store.find(id);
    const inUse = isDriven(run) || slotsHeldBy(store.home, id).length > 0;
    if (run?.result.outcome && !inUse && !hasHeldCommits(path.join(parent, id))) spent.push(path.join(parent, id));
  }
  return spent;
}

async function oldLogs({ store }: Host, olderThanMs: number): Promise<string[]> {
  const parent = path.dirname(runFolder(store.home, 'any'));
  const finished: { folder: string; at: number }[] = [];
  for (const id of fs.existsSync(parent) ? fs.readdirSync(parent) : []) {
    const run = await store.find(id);
    if (!run?.result.outcome || run.result.outcome === 'needs-human' || isDriven(run)) continue;
    finished.push({ folder: runFolder(store.home, id), at: Date.parse(run.result.updatedAt) });
  }
  const old: string[] = [];
  let bytes = 0;
  for (const { folder, at } of finished.sort((a, b) => b.at - a.at)) {
    bytes += await diskUsage(folder);
    if (Date.now() - at >= olderThanMs || bytes > LOGS_KEPT_BYTES) old.push(folder);
  }
  return old;
}
