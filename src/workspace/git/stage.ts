import { GITLINK } from '../../core/goal/scope.ts';
import { type Git, gitError } from './git.ts';

/** Git cannot store these, and one of them must not cost all the rest. */
const UNSTORABLE =
  /does not have a commit checked out|Permission denied|invalid path|unsupported file type|can only add regular/;
const NESTED_REPOSITORY = /does not have a commit checked out|adding embedded git repository/;

export interface Gitlink {
  folder: string;
  commit: string;
}

/** The pointers to other repositories' commits in the index of `git`. */
export async function listGitlinks(git: Git): Promise<Gitlink[]> {
  const entries = (await git.list(['ls-files', '-z', '--stage'])).filter((entry) => entry.startsWith(GITLINK));
  return entries.map((entry) => ({
    folder: entry.slice(entry.indexOf('\t') + 1),
    commit: entry.split(' ')[1] as string,
  }));
}

/** Stages every file that is not ignored, and does not look into `skipped`. Returns whether it met a new repository. */
export async function stageAll(git: Git, skipped: readonly string[] = []): Promise<boolean> {
  const args = ['add', '--all', '--ignore-errors'];
  const pathspecs = skipped.map((folder) => `:(exclude,literal)${folder}`);
  const { code, stderr } = await git.run([...args, '--', ...pathspecs], { allow: [1] });
  const tolerated = UNSTORABLE.test(stderr) && !/No space left|Disk quota|insufficient permission/.test(stderr);
  if (code !== 0 && !tolerated) throw gitError(args, stderr);
  return NESTED_REPOSITORY.test(stderr);
}
