// Finds what an agent changed inside a worktree's submodules. A commit of the parent can only hold a submodule's commit
// id, not its edits.
import path from 'node:path';
import { GITLINK } from '../../core/goal/scope.ts';
import { changesBetween, type Difference, editTree, patchBetween } from '../git/objects.ts';
import { setHead } from '../worktrees/private-repository.ts';
import { readSubmoduleHead, stageFiles } from '../worktrees/stage.ts';
import { clearIndexLock, listDirtyFiles, type Worktree, writeFiles } from '../worktrees/worktree.ts';
import { fetchCommit } from './fill.ts';
import { presentSubmodules, type Submodule, setSubmodule, worktreeOfSubmodule } from './records.ts';
import { isUpstream } from './upstream.ts';

export interface SubmoduleWork {
  /** Relative to the root of the outermost worktree, as `files` are. */
  folder: string;
  files: string[];
  onlyAdds: boolean;
  /** For `git apply` in that submodule. */
  patch: Buffer;
}

/**
 * Records the submodules' current files as their start, so that what set-up wrote does not count as an agent's work.
 */
export async function markStartOfSubmodules(worktree: Worktree): Promise<void> {
  for (const submodule of presentSubmodules(worktree)) {
    const inner = worktreeOfSubmodule(worktree, submodule.folder);
    setSubmodule(worktree, submodule.folder, { ...submodule, start: await stageFiles(inner) });
    await markStartOfSubmodules(inner);
  }
}

/**
 * Stages each submodule that was only moved to a commit which its upstream has, and returns all other work in
 * submodules. `isLeftover` says whether a file is one that the checks write.
 */
export async function takeSubmoduleWork(
  worktree: Worktree,
  isLeftover: (file: string) => boolean,
  prefix = '',
): Promise<SubmoduleWork[]> {
  const found: SubmoduleWork[] = [];
  for (const submodule of presentSubmodules(worktree)) {
    const inner = worktreeOfSubmodule(worktree, submodule.folder);
    const { repository } = inner;
    const folder = path.join(prefix, submodule.folder);
    clearIndexLock(inner);
    found.push(...(await takeSubmoduleWork(inner, isLeftover, folder)));
    const tree = await stageFiles(inner);
    const isWork = (change: Difference): boolean =>
      change.status !== 'added' || !isLeftover(path.join(folder, change.path));
    const moved = await stageIfMoved(worktree, submodule, tree, isWork);
    const changes = moved ? [] : (await changesBetween(repository, submodule.start, tree)).filter(isWork);
    if (changes.length === 0) continue;
    const worked = await editTree(repository, submodule.start, changes);
    found.push({
      folder,
      onlyAdds: changes.every(({ status }) => status === 'added'),
      files: changes.map((change) => path.join(folder, change.path)),
      patch: await patchBetween(repository, submodule.start, worked, ['--binary']),
    });
  }
  return found;
}

/**
 * Whether the submodule was moved to another commit of its upstream, with no other edits. If so, the move is staged.
 */
async function stageIfMoved(
  worktree: Worktree,
  submodule: Submodule,
  tree: string,
  isWork: (change: Difference) => boolean,
): Promise<boolean> {
  const { folder, url, start } = submodule;
  const inner = worktreeOfSubmodule(worktree, folder);
  const commit = await readSubmoduleHead(inner);
  if (!commit) return false;
  if (commit !== submodule.commit) {
    if (!(await isUpstream(worktree, folder, url, commit))) return false;
    await fetchCommit(inner, url, commit);
    await fetchCommit(inner, url, submodule.commit);
    const bySetup = await changesBetween(inner.repository, submodule.commit, start);
    const edits = (await changesBetween(inner.repository, commit, tree)).filter(isWork);
    if (edits.some((edit) => !bySetup.some((made) => made.path === edit.path && made.entry === edit.entry)))
      return false;
    setSubmodule(worktree, folder, { ...submodule, commit, start: tree });
  }
  await worktree.git.run(['update-index', '-z', '--index-info'], { input: `${GITLINK} ${commit}\t${folder}\0` });
  return commit !== submodule.commit;
}

/** Undoes the work that `takeSubmoduleWork` found. Call this only after that work is saved elsewhere. */
export async function undoSubmoduleWork(worktree: Worktree): Promise<void> {
  for (const { folder, commit, start } of presentSubmodules(worktree)) {
    const inner = worktreeOfSubmodule(worktree, folder);
    await writeFiles(inner, start);
    if (await readSubmoduleHead(inner)) await setHead(inner, commit);
    await undoSubmoduleWork(inner);
  }
}

/** Undoes what a check changed in the submodules, and returns the new files that the check had left. */
export async function undoCheckEditsInSubmodules(worktree: Worktree): Promise<string[]> {
  const left: string[] = [];
  for (const { folder, start } of presentSubmodules(worktree)) {
    const inner = worktreeOfSubmodule(worktree, folder);
    const { untracked, modified } = await listDirtyFiles(inner);
    if (untracked.length + modified.length > 0) await writeFiles(inner, start);
    left.push(...[...untracked, ...(await undoCheckEditsInSubmodules(inner))].map((file) => path.join(folder, file)));
  }
  return left;
}
