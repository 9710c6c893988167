// Converts a worktree's files to git trees and back, taking account of its overlay and its submodules.
import fs from 'node:fs';
import path from 'node:path';
import { commitTree } from '../git/objects.ts';
import { attachSubmodules, fillSubmodules } from '../submodules/fill.ts';
import { readSubmodules } from '../submodules/records.ts';
import { type SubmoduleWork, takeSubmoduleWork, undoCheckEditsInSubmodules } from '../submodules/work.ts';
import { readOverlay, withOverlay, withoutOverlay } from './overlay.ts';
import { setHead } from './private-repository.ts';
import { stageFiles } from './stage.ts';
import { clearIndexLock, listDirtyFiles, type Worktree, writeFiles } from './worktree.ts';

/** The tree of the worktree's current files. It is safe to call this while an agent is working. */
export async function currentTree(worktree: Worktree): Promise<string> {
  return withoutOverlay(worktree.repository, readOverlay(worktree), await stageFiles(worktree));
}

/**
 * Like `currentTree`, for after a turn. Also returns the work in submodules, which no tree can hold. `isLeftover` says
 * whether a file is one that the checks write.
 */
export async function captureWork(
  worktree: Worktree,
  isLeftover: (file: string) => boolean,
): Promise<{ tree: string; inSubmodules: SubmoduleWork[] }> {
  clearIndexLock(worktree);
  fs.mkdirSync(worktree.root, { recursive: true });
  const tree = await currentTree(worktree);
  if (readSubmodules(worktree).length === 0) return { tree, inSubmodules: [] };
  const inSubmodules = await takeSubmoduleWork(worktree, isLeftover);
  return {
    tree: await withoutOverlay(worktree.repository, readOverlay(worktree), await worktree.git.text(['write-tree'])),
    inSubmodules,
  };
}

/** Makes the files match `tree`, with the overlay and the submodules. Ignored and carried files are kept. */
export async function setFiles(worktree: Worktree, tree: string): Promise<void> {
  await writeFiles(worktree, await withOverlay(worktree.repository, readOverlay(worktree), tree));
  if (readSubmodules(worktree).length > 0 || fs.existsSync(path.join(worktree.root, '.gitmodules')))
    await fillSubmodules(worktree);
}

export async function moveTo(worktree: Worktree, commit: string): Promise<void> {
  clearIndexLock(worktree);
  await setFiles(worktree, commit);
  await showCommit(worktree, commit);
}

/**
 * Makes `commit` the private repository's HEAD. The overlay is committed on top, because `git reset --hard` would
 * otherwise undo it.
 */
export async function showCommit(worktree: Worktree, commit: string): Promise<void> {
  const { repository } = worktree;
  const tree = await withOverlay(repository, readOverlay(worktree), commit);
  await setHead(worktree, tree === commit ? commit : await commitTree(repository, tree, commit, 'Uncommitted files'));
}

/** For use after a crash during a turn. Resets pawl's index to `commit`, and keeps the files as the agent left them. */
export async function recoverWorktree(worktree: Worktree, commit: string): Promise<void> {
  clearIndexLock(worktree);
  await worktree.git.run([
    'read-tree',
    '--reset',
    await withOverlay(worktree.repository, readOverlay(worktree), commit),
  ]);
  await attachSubmodules(worktree);
}

/** Undoes what a check changed in the files, and returns the new files that the check had left. */
export async function undoCheckEdits(worktree: Worktree, tree: string): Promise<string[]> {
  const { untracked, modified } = await listDirtyFiles(worktree);
  if (untracked.length + modified.length > 0) await setFiles(worktree, tree);
  return [...untracked, ...(await undoCheckEditsInSubmodules(worktree))];
}
