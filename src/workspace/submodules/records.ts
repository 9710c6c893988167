// pawl's list of a worktree's submodules. Each submodule is itself a worktree, with a clone that only pawl writes and a
// private repository for commands. So pawl's git never uses a `.git` that an agent could have set up.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { readJsonFile, writeJsonFile } from '../files.ts';
import { gitInGitDir } from '../git/repository.ts';
import type { Gitlink } from '../git/stage.ts';
import { type Worktree, worktreeAt } from '../worktrees/worktree.ts';

export interface Submodule extends Gitlink {
  /** The tree of the submodule's files before any agent worked, including what set-up added. */
  start: string;
  /** The address that the submodule's commits come from. */
  url?: string;
}

/** The folder of pawl's clones. The submodules' private repositories borrow objects from those clones. */
export function submodulesFolder({ slot }: Worktree): string {
  return path.join(slot, 'submodules');
}

function recordFile(worktree: Worktree): string {
  return path.join(submodulesFolder(worktree), 'list.json');
}

export function readSubmodules(worktree: Worktree): Submodule[] {
  return readJsonFile<Submodule[]>(recordFile(worktree)) ?? [];
}

/** Records the submodule at `folder`. Without `submodule`, removes that record. */
export function setSubmodule(worktree: Worktree, folder: string, submodule?: Submodule): void {
  const others = readSubmodules(worktree).filter((each) => each.folder !== folder);
  writeJsonFile(recordFile(worktree), submodule ? [...others, submodule] : others);
}

/** The submodules whose folder is still a real folder: neither removed nor replaced by a link. */
export function presentSubmodules(worktree: Worktree): Submodule[] {
  return readSubmodules(worktree).filter(({ folder }) => {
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
    git: gitInGitDir(gitDir, parent.repository.env),
    cryptFilters: [],
  };
  return worktreeAt(repository, slot, path.join(parent.root, folder));
}
