// Checks out the files of a worktree's submodules.

import fs from 'node:fs';
import path from 'node:path';
import { objectFormatOf } from '../../core/git/object-format.ts';
import { errorMessage, OutsideError } from '../../core/shared/errors.ts';
import { removeTree } from '../files.ts';
import { gitIn } from '../git/git.ts';
import { writeEmptyTree } from '../git/objects.ts';
import { type Gitlink, listGitlinks } from '../git/stage.ts';
import { initBare } from '../worktrees/isolated.ts';
import { createPrivateRepository, setHead } from '../worktrees/private-repository.ts';
import { setCarried, type Worktree, writeFiles } from '../worktrees/worktree.ts';
import { presentSubmodules, readSubmodules, setSubmodule, submodulesFolder, worktreeOfSubmodule } from './records.ts';
import { findSubmoduleUrl, findUserClone } from './upstream.ts';

/**
 * Checks out each submodule, recursively, at the commit that the index names. Returns a warning for each that failed.
 */
export async function fillSubmodules(worktree: Worktree): Promise<string[]> {
  const wanted = await listGitlinks(worktree.git);
  for (const { folder } of readSubmodules(worktree))
    if (!wanted.some((link) => link.folder === folder)) setSubmodule(worktree, folder);
  const filled = presentSubmodules(worktree);
  const problems: string[] = [];
  for (const link of wanted) {
    if (filled.some(({ folder, commit }) => folder === link.folder && commit === link.commit)) continue;
    const inner = worktreeOfSubmodule(worktree, link.folder);
    await removeTree(inner.root);
    fs.mkdirSync(inner.root, { recursive: true });
    const failure = await attach(worktree, link);
    if (failure) {
      problems.push(
        `The submodule ${link.folder} is empty (${failure}). In your checkout, run: git submodule update --init --recursive`,
      );
      continue;
    }
    await writeFiles(inner, link.commit);
    await createPrivateRepository(inner, link.commit, await findSubmoduleUrl(worktree, link.folder));
    await setHead(inner, link.commit);
    problems.push(...(await fillSubmodules(inner)));
  }
  return problems;
}

/** Starts to track the submodules that already have their files. The files are not changed. */
export async function attachSubmodules(worktree: Worktree): Promise<void> {
  const known = readSubmodules(worktree).map(({ folder }) => folder);
  for (const link of await listGitlinks(worktree.git)) {
    const inner = worktreeOfSubmodule(worktree, link.folder);
    if (known.includes(link.folder) || !fs.existsSync(inner.root)) continue;
    const failure = await attach(worktree, link);
    if (failure) continue;
    await inner.git.run(['read-tree', link.commit]);
    await attachSubmodules(inner);
  }
}

/**
 * Makes pawl's clone of a submodule. It clones from the user's checkout of the submodule if there is one, which needs
 * no network.
 * On failure it returns the reason, and records the submodule as empty, so that files which an agent puts there are
 * still noticed.
 */
async function attach(worktree: Worktree, link: Gitlink): Promise<string | undefined> {
  const inner = worktreeOfSubmodule(worktree, link.folder);
  const { gitDir, env, git } = inner.repository;
  const url = await findSubmoduleUrl(worktree, link.folder);
  const userClone = findUserClone(worktree, link.folder);
  await removeTree(inner.slot);
  fs.mkdirSync(inner.slot, { recursive: true });
  setCarried(inner, []);
  try {
    if (!userClone && !url) throw new OutsideError('.gitmodules does not list it');
    const source = userClone ? ['--shared', '--', userClone] : ['--', url ?? ''];
    await gitIn(inner.slot, env).run(['clone', '--quiet', '--mirror', ...source, gitDir]);
    // Set the real address, because the addresses of nested submodules may be relative to it.
    if (url) await git.run(['config', 'remote.origin.url', url]);
    await fetchCommit(inner, url, link.commit);
    setSubmodule(worktree, link.folder, { ...link, url, start: link.commit });
    return undefined;
  } catch (error) {
    await removeTree(gitDir);
    await initBare(gitDir, env, objectFormatOf(link.commit));
    setSubmodule(worktree, link.folder, { ...link, url, start: await writeEmptyTree(inner.repository) });
    return errorMessage(error);
  }
}

export async function fetchCommit(
  { repository: { git } }: Worktree,
  url: string | undefined,
  commit: string,
): Promise<void> {
  if ((await git.run(['cat-file', '-e', commit], { allow: [1, 128] })).code === 0) return;
  if (!url) throw new OutsideError(`it lacks the commit ${commit}`);
  await git.run(['fetch', '--quiet', '--no-tags', '--', url, commit]);
}

/** Removes the submodules' files and pawl's clones. The next checkout creates their folders again. */
export async function removeSubmodules(worktree: Worktree): Promise<void> {
  for (const { folder } of presentSubmodules(worktree)) await removeTree(path.join(worktree.root, folder));
  await removeTree(submodulesFolder(worktree));
}
