import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { errorCode } from '../../core/shared/errors.ts';
import { isInside } from '../../core/shared/paths.ts';
import { matchInWorktree } from '../environment.ts';
import { realPath } from '../files.ts';
import { fromBytes, toBytes } from '../git/path-bytes.ts';
import type { Worktree } from './worktree.ts';

export interface TreeCopy {
  from: string;
  to: string;
  /** Other trees that are copied too. A link into one of them is changed to lead into its copy. */
  others?: readonly { from: string; to: string }[];
  /** Whether to leave out a file, or a folder with all that it holds. */
  skips?: (file: string, isFolder: boolean) => boolean;
  /**
   * Keeps the times of files and the modes of folders. A build tool then sees that a copied result is older than the
   * worktree's sources.
   */
  keepsStats?: boolean;
}

type Kind = Pick<fs.Dirent, 'isDirectory' | 'isFile' | 'isSymbolicLink'>;

/** The copy exists already, the original is gone, or the user cannot read it either. */
const LEFT_OUT = ['EEXIST', 'ENOENT', 'EACCES'];

/**
 * Copies a file, a link or a folder into the worktree, and writes over nothing. Files are cloned or copied, never
 * hard-linked, so that no edit reaches the checkout. A link into the checkout is changed to lead into the worktree.
 * Returns where the new links lead inside the worktree.
 */
export async function copyTree({ repository, root }: Worktree, tree: TreeCopy): Promise<string[]> {
  const linked: string[] = [];
  const moved = (file: string): string | undefined => {
    const copied = [tree, ...(tree.others ?? [])].find(({ from }) => isInside(file, from));
    if (copied) return path.join(copied.to, path.relative(copied.from, file));
    return matchInWorktree(file, repository.checkout, root);
  };
  const copyLink = (file: string, copy: string): void => {
    const target = path.resolve(path.dirname(file), fromBytes(fs.readlinkSync(toBytes(file), 'buffer')));
    const inside = moved(target) ?? moved(realPath(target));
    fs.symlinkSync(toBytes(inside ? path.relative(path.dirname(copy), inside) || '.' : target), toBytes(copy));
    if (inside) linked.push(inside);
  };
  const copyFolder = async (folder: string, copy: string): Promise<void> => {
    await yieldToEventLoop();
    const mode = tree.keepsStats ? fs.statSync(toBytes(folder)).mode | 0o700 : undefined;
    if (!fs.lstatSync(toBytes(copy), { throwIfNoEntry: false })?.isDirectory()) fs.mkdirSync(toBytes(copy), { mode });
    for (const entry of fs.readdirSync(toBytes(folder), { withFileTypes: true, encoding: 'buffer' })) {
      const name = fromBytes(entry.name);
      await copyEntry(path.join(folder, name), path.join(copy, name), entry);
    }
  };
  const copyEntry = async (file: string, copy: string, kind: Kind): Promise<void> => {
    if (tree.skips?.(file, kind.isDirectory())) return;
    try {
      if (kind.isDirectory()) await copyFolder(file, copy);
      else if (kind.isFile()) copyFile(toBytes(file), toBytes(copy), tree.keepsStats);
      else if (kind.isSymbolicLink()) copyLink(file, copy);
    } catch (error) {
      if (!LEFT_OUT.includes(errorCode(error) ?? '')) throw error;
    }
  };
  const top = fs.lstatSync(toBytes(tree.from), { throwIfNoEntry: false });
  if (!top) return [];
  fs.mkdirSync(toBytes(path.dirname(tree.to)), { recursive: true });
  await copyEntry(tree.from, tree.to, top);
  return linked;
}

function copyFile(file: Buffer, copy: Buffer, keepsTimes = false): void {
  fs.copyFileSync(file, copy, fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL);
  if (!keepsTimes) return;
  const { atimeMs, mtimeMs } = fs.statSync(file);
  fs.utimesSync(copy, atimeMs / 1000, mtimeMs / 1000);
}
