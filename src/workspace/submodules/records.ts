// A worktree's submodules. Each is a worktree in its own right, with a clone that only pawl writes and a private
// repository for commands. So pawl's git never looks into a `.git` that an agent could have set up.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { readRecord, writeRecord } from '../files.ts';
import { gitOfFolder } from '../git/repository.ts';
import type { Gitlink } from '../git/stage.ts';
import { type Worktree, worktreeAt } from '../worktrees/worktree.ts';

export interface Submodule extends Gitlink {
  /** The tree of its files before any agent worked, with what set-up has added. */
  start: string;
  /** Where its commits come from. */
  url?: string;
}

/** Holds the clones, which the private repositories borrow objects from. */
export function submodulesFolder({ slot }: Worktree): string {
  return path.join(slot, 'submodules');
}

function recordFile(worktree: Worktree): string {
  return path.join(submodulesFolder(worktree), 'list.json');
}

export function submodulesOf(worktree: Worktree): Submodule[] {
  return readRecord<Submodule[]>(recordFile(worktree)) ?? [];
}

/** Without `submodule`, the folder is none any more. */
export function setSubmodule(worktree: Worktree, folder: string, submodule?: Submodule): void {
  const others = submodulesOf(worktree).filter((each) => each.folder !== folder);
  writeRecord(recordFile(worktree), submodule ? [...others, submodule] : others);
}

/** Those whose folder is still a folder of the worktree, and not gone or a link. */
export function presentSubmodules(worktree: Worktree): Submodule[] {
  return submodulesOf(worktree).filter(({ folder }) => {
    const root = path.join(worktree.root, folder);
    const real = path.join(fs.realpathSync(worktree.root), folder);
    return fs.existsSync(root) && fs.realpathSync(root) === real && fs.statSync(root).isDirectory();
  });
}

export function worktreeOfSubmodule(parent: Worktree, folder: string): Worktree {
  const slot = path.join(submodulesFolder(parent), createHash('sha256').update(folder).digest('hex').slice(0, 10));
  const gitDir = path.join(slot, 'clone.git');
  const repository = {
    ...parent.repository,
    checkout: path.join(parent.repository.checkout, folder),
    gitDir,
    objects: path.join(gitDir, 'objects'),
    git: gitOfFolder(gitDir, parent.repository.env),
    cryptFilters: [],
  };
  return worktreeAt(repository, slot, path.join(parent.root, folder));
}
