// A worktree's copies of the user's files that are in no commit.
import fs from 'node:fs';
import path from 'node:path';
import { parentsOf } from '../../core/git/apply/paths.ts';
import { isInside } from '../../core/shared/paths.ts';
import { realPath } from '../files.ts';
import { copyTree } from './copy-tree.ts';
import { excludesFile, type Worktree } from './worktree.ts';

/**
 * Whether `file` can be written inside the worktree. False if a change has replaced one of its parent folders with a
 * file, or with a link that leads out.
 */
export function canWriteInside(root: string, file: string): boolean {
  const folders = parentsOf(file).map((folder) => path.join(root, folder));
  const isUsable = (folder: string): boolean =>
    !fs.lstatSync(folder, { throwIfNoEntry: false }) ||
    (fs.existsSync(folder) && fs.statSync(folder).isDirectory() && isInside(realPath(folder), root));
  return folders.every(isUsable);
}

/** Copies the `wanted` files into the worktree. Returns those that exist in the checkout. */
export async function copyFromCheckout(worktree: Worktree, wanted: readonly string[]): Promise<string[]> {
  const { repository, root } = worktree;
  const files = wanted.filter((file) => fs.existsSync(path.join(repository.checkout, file)));
  for (const file of files.filter((each) => canWriteInside(root, each))) {
    const copy = path.join(root, file);
    if (!isInside(realPath(copy), root)) continue;
    fs.rmSync(copy, { recursive: true, force: true });
    await copyTree(worktree, { from: realPath(path.join(repository.checkout, file)), to: copy });
  }
  return files;
}

/**
 * Which of the copied `files` were written or removed since the worktree was provisioned. The excludes file's mtime
 * marks that moment.
 */
export function editedCopies(worktree: Worktree, files: readonly string[] = []): string[] {
  if (files.length === 0) return [];
  const since = fs.statSync(excludesFile(worktree)).mtimeMs;
  const changedAt = (file: string): number =>
    fs.lstatSync(path.join(worktree.root, file), { throwIfNoEntry: false })?.ctimeMs ?? Number.POSITIVE_INFINITY;
  return files.filter((file) => canWriteInside(worktree.root, file) && changedAt(file) > since);
}

/**
 * Copies `files`, which come from `editedCopies`, from the checkout again. Returns those that the checkout still has.
 */
export async function restoreCopies(worktree: Worktree, files: readonly string[]): Promise<string[]> {
  const restored = files.filter((file) => fs.existsSync(path.join(worktree.repository.checkout, file)));
  for (const file of restored) fs.rmSync(path.join(worktree.root, file), { recursive: true, force: true });
  await copyFromCheckout(worktree, restored);
  const stamp = excludesFile(worktree);
  if (restored.length > 0) fs.writeFileSync(stamp, fs.readFileSync(stamp));
  return restored;
}
