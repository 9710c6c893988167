// Each repository has a pool of slots. A slot is a folder with one worktree and pawl's files about that worktree. The
// slot's `lease` file names its current holder.
import fs from 'node:fs';
import path from 'node:path';
import { errorCode } from '../../core/shared/errors.ts';
import { thisProcess } from '../../process/cleanup/owner.ts';
import { readIfExists, removeTree } from '../files.ts';
import type { Repository } from '../git/repository.ts';
import { digitsFor, newSlotPath, poolRoots, rootForNewSlots } from './pool-path.ts';

/** How many free slots a pool keeps for reuse. */
const KEPT_FREE = 4;

/**
 * A locked repository has a separate pool, so that a slot which held decrypted files never goes to a run that must not
 * see them.
 */
export function poolFolder(home: string, { gitDir, locked, env }: Repository): string {
  const key = locked ? `${gitDir}\0locked` : gitDir;
  return path.join(rootForNewSlots(home, env.HOME), digitsFor(key));
}

/**
 * Where tools put what they would otherwise build in a folder that checkouts share. Commands can write there. It lasts
 * for one use of the slot.
 */
export function buildsFolder(slot: string): string {
  return path.join(slot, 'own');
}

function foldersIn(folder: string): string[] {
  const entries = fs.existsSync(folder) ? fs.readdirSync(folder, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => path.join(folder, name));
}

export function allSlots(home: string): string[] {
  return poolRoots(home).flatMap(foldersIn).flatMap(foldersIn);
}

export function readSlotHolder(slot: string): string | undefined {
  try {
    return readIfExists(path.join(slot, 'lease'));
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Searches all pools, because a repository that was moved has a new pool. */
export function slotsHeldBy(home: string, holder: string): string[] {
  return allSlots(home).filter((slot) => readSlotHolder(slot) === holder);
}

function tryLease(slot: string, holder: string): boolean {
  try {
    fs.writeFileSync(path.join(slot, 'lease'), holder, { flag: 'wx' });
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST' || errorCode(error) === 'ENOENT') return false;
    throw error;
  }
}

/** Leases a free slot, or creates a new slot if none is free. */
export function leaseSlot(pool: string, holder: string): string {
  const free = foldersIn(pool).find((slot) => tryLease(slot, holder));
  if (free) return free;
  const slot = newSlotPath(pool);
  fs.mkdirSync(slot, { recursive: true, mode: 0o700 });
  return tryLease(slot, holder) ? slot : leaseSlot(pool, holder);
}

function freeSlotsBeside(slot: string): string[] {
  return foldersIn(path.dirname(slot)).filter((other) => readSlotHolder(other) === undefined);
}

export function poolIsFull(slot: string): boolean {
  return freeSlotsBeside(slot).length >= KEPT_FREE;
}

/** Leases a free slot in order to remove it. `pawl gc` finishes the job if this process dies. */
export function tryLeaseToRemove(slot: string): boolean {
  return tryLease(slot, `gc ${JSON.stringify(thisProcess())}`);
}

/**
 * Frees a slot, and removes any free slots over the limit. Runs that end together may all have seen room in the pool,
 * so each counts again here.
 */
export async function returnSlot(slot: string): Promise<void> {
  await removeTree(buildsFolder(slot));
  freeSlot(slot);
  for (const extra of freeSlotsBeside(slot).sort().slice(KEPT_FREE))
    if (tryLeaseToRemove(extra)) await removeSlot(extra);
}

function freeSlot(slot: string): void {
  fs.rmSync(path.join(slot, 'lease'), { force: true });
}

/**
 * In a slot from an older release, the worktree is a linked worktree of the user's repository. This removes it from
 * git's list.
 */
export async function unlinkWorktree(slot: string): Promise<void> {
  const record = path.join(slot, 'admin');
  const admin = readIfExists(record);
  const isOurs = admin && readIfExists(path.join(admin, 'gitdir'))?.includes(`${path.basename(slot)}${path.sep}`);
  if (isOurs) await removeTree(admin);
  fs.rmSync(record, { force: true });
}

/** Empties a slot that the caller holds. */
export async function emptySlot(slot: string): Promise<void> {
  await unlinkWorktree(slot);
  for (const name of fs.readdirSync(slot)) if (name !== 'lease') await removeTree(path.join(slot, name));
}

export async function removeSlot(slot: string): Promise<void> {
  await emptySlot(slot);
  freeSlot(slot);
  // This fails if another run has just leased the empty slot, which is fine.
  await fs.promises.rmdir(slot).catch(() => {});
}
