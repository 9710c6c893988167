// What a project needs from beside its checkout, such as a library in `../lib`. A worktree gets copies and not links, so
// that an agent cannot edit the originals, and so that their own paths back to the project lead into the worktree.
import fs from 'node:fs';
import path from 'node:path';
import { removeTree } from '../files.ts';
import type { Worktree } from './worktree.ts';

export function copySiblings({ repository, root }: Worktree, names: readonly string[]): void {
  for (const name of names.filter((each) => each !== path.basename(root))) {
    const original = path.join(repository.checkout, '..', name);
    if (!fs.existsSync(original)) continue;
    fs.cpSync(fs.realpathSync(original), path.join(root, '..', name), {
      recursive: true,
      verbatimSymlinks: true,
      preserveTimestamps: true,
      mode: fs.constants.COPYFILE_FICLONE,
      filter: (file) => path.basename(file) !== '.git',
    });
  }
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
