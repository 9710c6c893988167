// What an agent did inside a worktree's submodules. A commit of the parent can hold a pointer, and nothing else of it.
import path from 'node:path';
import { GITLINK } from '../../core/goal/scope.ts';
import { changesBetween, type Difference, editTree, patchBetween } from '../git/objects.ts';
import { setHead } from '../worktrees/private-repository.ts';
import { checkedOutIn, stageFiles } from '../worktrees/stage.ts';
import { clearIndexLock, strayFiles, type Worktree, writeFiles } from '../worktrees/worktree.ts';
import { fetchCommit } from './fill.ts';
import { presentSubmodules, type Submodule, setSubmodule, worktreeOfSubmodule } from './records.ts';
import { isUpstream } from './upstream.ts';

export interface SubmoduleWork {
  /** Like `files`, relative to the root of the outermost worktree. */
  folder: string;
  files: string[];
  onlyAdds: boolean;
  /** For `git apply` in that submodule. */
  patch: Buffer;
}

/** From here on, what set-up has written in them is no work of an agent's. */
export async function markStartOfSubmodules(worktree: Worktree): Promise<void> {
  for (const submodule of presentSubmodules(worktree)) {
    const inner = worktreeOfSubmodule(worktree, submodule.folder);
    setSubmodule(worktree, submodule.folder, { ...submodule, start: await stageFiles(inner) });
    await markStartOfSubmodules(inner);
  }
}

/**
 * Stages the pointer of each submodule that was only moved to a commit which its upstream has, and returns all other
 * work. `isLeftover` tells the files that the checks write.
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
    const moved = await followMove(worktree, submodule, tree, isWork);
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

/** Whether the submodule stands at another commit of its upstream, with no edits. If so, that is staged. */
async function followMove(
  worktree: Worktree,
  submodule: Submodule,
  tree: string,
  isWork: (change: Difference) => boolean,
): Promise<boolean> {
  const { folder, url, start } = submodule;
  const inner = worktreeOfSubmodule(worktree, folder);
  const commit = await checkedOutIn(inner);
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

/** Undoes the work that `takeSubmoduleWork` found. Call it once that is safe elsewhere. */
export async function undoSubmoduleWork(worktree: Worktree): Promise<void> {
  for (const { folder, commit, start } of presentSubmodules(worktree)) {
    const inner = worktreeOfSubmodule(worktree, folder);
    await writeFiles(inner, start);
    if (await checkedOutIn(inner)) await setHead(inner, commit);
    await undoSubmoduleWork(inner);
  }
}

/** Undoes what a check did in them, and returns the new files that it had left. */
export async function tidySubmodules(worktree: Worktree): Promise<string[]> {
  const left: string[] = [];
  for (const { folder, start } of presentSubmodules(worktree)) {
    const inner = worktreeOfSubmodule(worktree, folder);
    const { untracked, modified } = await strayFiles(inner);
    if (untracked.length + modified.length > 0) await writeFiles(inner, start);
    left.push(...[...untracked, ...(await tidySubmodules(inner))].map((file) => path.join(folder, file)));
  }
  return left;
}
