import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { removeTree } from '../files.ts';
import { copyTree } from '../worktrees/copy-tree.ts';
import type { Worktree } from '../worktrees/worktree.ts';

/** Folders that tools write into node_modules as they run. They are not copied, and not kept between runs. */
const CACHES = new Set(['.cache', '.vite', '.vite-temp', '.vitest', '.tmp']);

/** Calls `visit` for everything below `folder`, parents first. Yields to the event loop between folders. */
async function walk(folder: string, visit: (file: string, entry: fs.Dirent) => void, top = true): Promise<void> {
  await yieldToEventLoop();
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    if (top && CACHES.has(entry.name)) continue;
    const file = path.join(folder, entry.name);
    visit(file, entry);
    if (entry.isDirectory()) await walk(file, visit, false);
  }
}

/**
 * A hash that changes when any file below these folders is written, added or removed. It uses ctime, which cannot be
 * set back.
 */
export async function fingerprint(folders: readonly string[]): Promise<string> {
  const hash = createHash('sha256');
  for (const folder of folders.filter((candidate) => fs.existsSync(candidate))) {
    await walk(folder, (file, entry) => {
      const stat = entry.isDirectory() ? undefined : fs.lstatSync(file);
      hash.update(`${file}\0${stat?.ino}\0${stat?.size}\0${stat?.ctimeMs}\0`);
    });
  }
  return hash.digest('hex');
}

export async function dropCaches(folder: string): Promise<void> {
  for (const name of CACHES) await removeTree(path.join(folder, name));
}

/** Copies one of the checkout's node_modules folders into the worktree. */
export async function copyNodeModules(worktree: Worktree, relative: string): Promise<void> {
  const from = fs.realpathSync(path.join(worktree.repository.checkout, relative));
  const caches = new Set([...CACHES].map((name) => path.join(from, name)));
  await copyTree(worktree, { from, to: path.join(worktree.root, relative), skips: (file) => caches.has(file) });
}
