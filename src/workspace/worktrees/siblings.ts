// What a project needs from beside its checkout, such as a library in `../lib`. A worktree gets copies and not links, so
// that an agent cannot edit the originals, and so that their own paths back to the project lead into the worktree.
import fs from 'node:fs';
import path from 'node:path';
import { removeTree } from '../files.ts';
import { copyTree } from './copy-tree.ts';
import type { Worktree } from './worktree.ts';

export async function copySiblings(worktree: Worktree, names: readonly string[]): Promise<void> {
  const { repository, root } = worktree;
  const originalOf = (name: string): string => path.join(repository.checkout, '..', name);
  const copies = names
    .filter((name) => name !== path.basename(root) && fs.existsSync(originalOf(name)))
    .map((name) => ({ from: fs.realpathSync(originalOf(name)), to: path.join(root, '..', name) }));
  const skips = (file: string): boolean => path.basename(file) === '.git';
  for (const copy of copies) await copyTree(worktree, { ...copy, others: copies, skips, keepsStats: true });
}

/** The full paths of a worktree's copies. */
export function listSiblings({ root }: Worktree): string[] {
  const parent = path.dirname(root);
  return fs
    .readdirSync(parent)
    .map((name) => path.join(parent, name))
    .filter((file) => file !== root);
}

export async function removeSiblings(worktree: Worktree): Promise<void> {
  for (const copy of listSiblings(worktree)) await removeTree(copy);
}
