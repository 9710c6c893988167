// Moves one of the user's own branches forward, together with the checkout that has it.

import fs from 'node:fs';
import path from 'node:path';
import { parentsOf } from '../../core/git/apply/paths.ts';
import type { TreeChange } from '../../core/goal/scope.ts';
import { GITLINK } from '../../core/goal/scope.ts';
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import { oneLine } from '../../core/shared/text.ts';
import { configFlags, gitIn } from './git.ts';
import { listFiles } from './objects.ts';
import { toBytes } from './path-bytes.ts';
import { gitInCheckout, resolveSnapshot } from './remote.ts';
import type { Repository } from './repository.ts';

/** The branch that the checkout is on. Undefined if its HEAD is detached. */
export async function currentBranch(repository: Repository): Promise<string | undefined> {
  const ref = await gitInCheckout(repository).text(['symbolic-ref', '--quiet', 'HEAD'], { allow: [1] });
  return ref.replace(/^refs\/heads\//, '') || undefined;
}

export function readLocalBranch({ git }: Repository, branch: string): Promise<Snapshot | undefined> {
  return resolveSnapshot(git, `refs/heads/${branch}`);
}

/** The folder in which the branch is checked out, if there is one. */
async function checkoutOf({ git }: Repository, branch: string): Promise<string | undefined> {
  const folder = await git.text(['for-each-ref', '--format=%(worktreepath)', `refs/heads/${branch}`]);
  return folder && fs.existsSync(folder) ? folder : undefined;
}

/** Returns a function that says which files of a change the branch's checkout has uncommitted work in. */
export async function findUncommittedWork(
  repository: Repository,
  branch: string,
): Promise<(changes: readonly TreeChange[]) => string[]> {
  const folder = await checkoutOf(repository, branch);
  if (!folder) return () => [];
  const status = await gitIn(folder, repository.env).list(['status', '--porcelain', '-z', '-uno', '--no-renames']);
  const edited = new Set(status.map((line) => line.slice(3)));
  const tracked = new Set(await listFiles(repository, `refs/heads/${branch}`));
  const isUntrackedFile = (file: string): boolean =>
    !tracked.has(file) && tryLstat(path.join(folder, file))?.isDirectory() === false;
  const holdsUntracked = (file: string): boolean =>
    tryLstat(path.join(folder, file))?.isDirectory() === true &&
    fs
      .readdirSync(path.join(folder, file), { recursive: true, encoding: 'utf8' })
      .some((name) => isUntrackedFile(`${file}/${name}`));
  const isInTheWay = ({ path: file, status, entry }: TreeChange): boolean =>
    status === 'added' &&
    ([file, ...parentsOf(file)].some(isUntrackedFile) || (!entry.startsWith(GITLINK) && holdsUntracked(file)));
  return (changes) =>
    changes.filter((change) => edited.has(change.path) || isInTheWay(change)).map((change) => change.path);
}

/** A part of the path may be a file, which the change turns into a folder. */
function tryLstat(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(toBytes(file));
  } catch {
    return undefined;
  }
}

/**
 * Git does this itself, in one process that outlives pawl. It moves the branch only forward, and refuses to write over an
 * edited, untracked or ignored file, or to move a branch that is being rebased. Returns git's refusal, if there is one.
 */
export async function fastForward(repository: Repository, branch: string, commit: string): Promise<string | undefined> {
  const folder = await checkoutOf(repository, branch);
  const settings = configFlags([`branch.${branch}.mergeOptions=`]);
  const git = gitIn(folder ?? repository.checkout, repository.env, settings, {
    ...repository.identity,
    GIT_REFLOG_ACTION: 'pawl land',
  });
  const merge = [
    'merge',
    '--quiet',
    '--ff-only',
    '--no-autostash',
    '--no-overwrite-ignore',
    '--no-verify-signatures',
    commit,
  ];
  const fetch = [
    'fetch',
    '--no-tags',
    '--no-write-fetch-head',
    '--no-recurse-submodules',
    '--no-prune',
    '.',
    `${commit}:refs/heads/${branch}`,
  ];
  const { code, stderr } = await git.run(folder ? merge : fetch, { allow: [-1, 1, 2, 128] });
  return code === 0 ? undefined : oneLine(stderr, 500);
}

/** The commit of each branch that no checkout has. */
export async function listIdleBranches({ git }: Repository): Promise<Map<string, string>> {
  const lines = await git.text([
    'for-each-ref',
    '--format=%(refname:lstrip=2) %(objectname) %(worktreepath)',
    'refs/heads',
  ]);
  const branches = lines.split('\n').map((line) => line.split(' '));
  return new Map(branches.flatMap(([name = '', commit = '', folder]) => (folder ? [] : [[name, commit]])));
}

/** Deletes a branch only if it is still at `commit`. Returns whether it did. */
export async function deleteBranchAt({ git }: Repository, branch: string, commit: string): Promise<boolean> {
  return (await git.run(['update-ref', '-d', `refs/heads/${branch}`, commit], { allow: [1, 128] })).code === 0;
}
