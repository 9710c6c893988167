import { GITLINK } from '../../core/goal/scope.ts';
import { type Git, gitError, pathInListing } from './git.ts';

/**
 * Git's messages for files that it cannot store. One such file must not keep all others from being staged. The exit
 * code is 1 for these and for real failures, so only the message tells them apart.
 */
const UNSTORABLE =
  /does not have a commit checked out|Permission denied|invalid path|unsupported file type|can only add regular/;
const NESTED_REPOSITORY = /does not have a commit checked out|adding embedded git repository/;

export interface Gitlink {
  folder: string;
  commit: string;
}

/** The submodule entries in the index of `git`. Each points to a commit of another repository. */
export async function listGitlinks(git: Git): Promise<Gitlink[]> {
  const entries = (await git.list(['ls-files', '-z', '--stage'])).filter((entry) => entry.startsWith(GITLINK));
  return entries.map((entry) => ({
    folder: pathInListing(entry),
    commit: entry.split(' ')[1] as string,
  }));
}

/**
 * Stages every file that is not ignored, except in the `skipped` folders. Returns whether git found a new nested
 * repository.
 */
export async function stageAll(git: Git, skipped: readonly string[] = []): Promise<boolean> {
  const args = ['add', '--all', '--ignore-errors'];
  const pathspecs = skipped.map((folder) => `:(exclude,literal)${folder}`);
  const { code, stderr } = await git.run([...args, '--', ...pathspecs], { allow: [1] });
  const tolerated = UNSTORABLE.test(stderr) && !/No space left|Disk quota|insufficient permission/.test(stderr);
  if (code !== 0 && !tolerated) throw gitError(args, stderr);
  return NESTED_REPOSITORY.test(stderr);
}
