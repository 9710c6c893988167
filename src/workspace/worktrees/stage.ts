// Stages a worktree's files, whatever an agent has done with git inside the worktree.

import fs from 'node:fs';
import path from 'node:path';
import { gitIn } from '../git/git.ts';
import { nulList, toBytes } from '../git/path-bytes.ts';
import { listGitlinks, stageAll } from '../git/stage.ts';
import { attachSubmodules } from '../submodules/fill.ts';
import { presentSubmodules, readSubmodules, setSubmodule } from '../submodules/records.ts';
import { isUpstream, listedUrl } from '../submodules/upstream.ts';
import type { Worktree } from './worktree.ts';

/**
 * Stages all files and returns their tree. Submodules keep their commit ids. A new repository inside the worktree
 * becomes ordinary files, unless it is a submodule whose commit others can fetch.
 */
export async function stageFiles(worktree: Worktree): Promise<string> {
  const { git, root } = worktree;
  await releaseFormerSubmodules(worktree);
  // Removing a nested `.git` can reveal more repositories below it, so repeat until none is found.
  for (;;) {
    const submodules = presentSubmodules(worktree).map(({ folder }) => folder);
    if (!(await stageAll(git, submodules))) break;
    const added = (await listGitlinks(git)).filter(({ folder }) => !submodules.includes(folder));
    // A nested repository without a commit is not staged, so look for it among the untracked folders.
    const untracked = await git.list(['ls-files', '-z', '--others', '--exclude-standard']);
    const plain = untracked.filter((file) => file.endsWith('/')).map((folder) => folder.slice(0, -1));
    for (const { folder, commit } of added) {
      const url = await listedUrl(worktree, folder);
      if (!url || !(await isUpstream(worktree, folder, url, commit))) plain.push(folder);
    }
    const nested = plain.map((folder) => toBytes(path.join(root, folder, '.git'))).filter(fs.existsSync);
    for (const gitFolder of nested) await fs.promises.rm(gitFolder, { recursive: true, force: true });
    await unstage(worktree, plain);
    await attachSubmodules(worktree);
    if (nested.length === 0) break;
  }
  return git.text(['write-tree']);
}

/**
 * Forgets each submodule that was removed, or replaced by ordinary files. A replaced submodule has lost both its `.git`
 * and its entry in .gitmodules.
 */
async function releaseFormerSubmodules(worktree: Worktree): Promise<void> {
  const present = presentSubmodules(worktree).map(({ folder }) => folder);
  for (const { folder, url } of readSubmodules(worktree)) {
    const stays =
      present.includes(folder) &&
      (!url || fs.existsSync(path.join(worktree.root, folder, '.git')) || (await listedUrl(worktree, folder)));
    if (stays) continue;
    setSubmodule(worktree, folder);
    await unstage(worktree, [folder]);
  }
}

async function unstage({ git }: Worktree, paths: readonly string[]): Promise<void> {
  const input = nulList(paths);
  if (input) await git.run(['update-index', '--force-remove', '-z', '--stdin'], { input });
}

/**
 * The commit that commands have checked out in a submodule. This is safe in an agent's `.git`, because reading a ref
 * runs no program from its settings.
 */
export async function readSubmoduleHead({ root, repository }: Worktree): Promise<string> {
  const git = gitIn(root, repository.env, [`--git-dir=${path.join(root, '.git')}`]);
  return git.text(['rev-parse', '--quiet', '--verify', 'HEAD'], { allow: [1, 128] });
}
