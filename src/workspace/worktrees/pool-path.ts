// Where the pools are. Projects filter files by their full paths, so a worktree's path must have no hidden folder and
// no word such as `worktrees`, `cache` or `tmp`. Generated names are digits, because letters can spell `e2e` or `lib`.
import { createHash, randomInt } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { realPath } from '../files.ts';

const VISIBLE_NAME = 'pawl-pool';

export function digitsFor(key: string): string {
  return String(createHash('sha256').update(key).digest().readUIntBE(0, 5));
}

/** The folder beside the first hidden folder in the path of PAWL_HOME. Undefined if that path has none. */
export function visibleFolder(home: string): string | undefined {
  const hiddenFrom = home.indexOf(`${path.sep}.`);
  return hiddenFrom > 0 ? path.join(home.slice(0, hiddenFrom), VISIBLE_NAME) : undefined;
}

/** The folder outside PAWL_HOME that may hold its pools. Each PAWL_HOME has its own. */
export function outsideRoot(home: string): string | undefined {
  const visible = visibleFolder(home);
  return visible && path.join(realPath(visible), digitsFor(home));
}

/** Every folder that may hold pools. Earlier releases used `worktrees`, where a run in progress may still have a slot. */
export function poolRoots(home: string): string[] {
  return [outsideRoot(home) ?? [], path.join(home, 'pool'), path.join(home, 'worktrees')].flat();
}

/** pawl adds a folder only to the user's home folder, and only if it can write there. */
export function rootForNewSlots(home: string, usersHome: string | undefined): string {
  const inside = path.join(home, 'pool');
  const outside = outsideRoot(home);
  if (!outside || !usersHome || visibleFolder(home) !== path.join(realPath(usersHome), VISIBLE_NAME)) return inside;
  try {
    fs.mkdirSync(outside, { recursive: true, mode: 0o700 });
    fs.accessSync(outside, fs.constants.W_OK);
    return outside;
  } catch {
    return inside;
  }
}

export function newSlotPath(pool: string): string {
  return path.join(pool, String(randomInt(1e7, 1e8)));
}
