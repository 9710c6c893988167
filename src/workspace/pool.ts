// Each repository has a pool of slots under PAWL_HOME/worktrees. A slot holds one worktree and pawl's files about it,
// and belongs to whoever's name is in its `lease` file.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { errorCode } from '../core/errors.ts';
import { readIfThere, removeTree } from './files.ts';

/** Free slots that a pool keeps for reuse. */
const KEPT_FREE = 4;

export function poolOf(home: string, gitDir: string): string {
  return path.join(home, 'worktrees', createHash('sha256').update(gitDir).digest('hex').slice(0, 10));
}

function foldersIn(folder: string): string[] {
  const entries = fs.existsSync(folder) ? fs.readdirSync(folder, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => path.join(folder, name));
}

export function allSlots(home: string): string[] {
  return foldersIn(path.join(home, 'worktrees')).flatMap(foldersIn);
}

export function holderOf(slot: string): string | undefined {
  try {
    return readIfThere(path.join(slot, 'lease'));
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export function slotsHeldBy(pool: string, holder: string): string[] {
  return foldersIn(pool).filter((slot) => holderOf(slot) === holder);
}

export function tryLease(slot: string, holder: string): boolean {
  try {
    fs.writeFileSync(path.join(slot, 'lease'), holder, { flag: 'wx' });
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST' || errorCode(error) === 'ENOENT') return false;
    throw error;
  }
}

/** A free slot if there is one, and a new one otherwise. */
export function leaseSlot(pool: string, holder: string): string {
  const free = foldersIn(pool).find((slot) => tryLease(slot, holder));
  if (free) return free;
  fs.mkdirSync(pool, { recursive: true });
  const slot = fs.mkdtempSync(`${pool}${path.sep}`);
  return tryLease(slot, holder) ? slot : leaseSlot(pool, holder);
}

export function poolIsFull(slot: string): boolean {
  return foldersIn(path.dirname(slot)).filter((other) => holderOf(other) === undefined).length >= KEPT_FREE;
}

export function freeSlot(slot: string): void {
  fs.rmSync(path.join(slot, 'lease'), { force: true });
}

/** The folder in which git keeps the slot's worktree, if the two still know each other. */
export function adminFolderOf(slot: string): string | undefined {
  const admin = readIfThere(path.join(slot, 'admin'));
  return admin && readIfThere(path.join(admin, 'gitdir'))?.includes(`${path.basename(slot)}${path.sep}`)
    ? admin
    : undefined;
}

/** Empties a slot that the caller holds, and takes its worktree off git's list. */
export async function emptySlot(slot: string): Promise<void> {
  const admin = adminFolderOf(slot);
  if (admin) await removeTree(admin);
  for (const name of fs.readdirSync(slot)) if (name !== 'lease') await removeTree(path.join(slot, name));
}

export async function removeSlot(slot: string): Promise<void> {
  await emptySlot(slot);
  freeSlot(slot);
  // Another run may have leased the empty slot just now, and is welcome to it.
  await fs.promises.rmdir(slot).catch(() => {});
}
