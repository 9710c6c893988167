// pawl's pushes run no hook, so it sends the files of Git LFS itself.

import { gitError, gitIn } from './git.ts';
import type { Repository } from './repository.ts';

/** Sends the LFS files that `commit` has and `origin` lacks. Returns why that failed, if it did. */
export async function pushLfsObjects({ checkout, env }: Repository, commit: string): Promise<string | undefined> {
  const git = gitIn(checkout, env);
  const search = ['grep', '-q', '-F', 'filter=lfs', commit, '--', ':(top,glob)**/.gitattributes'];
  if ((await git.run(search, { allow: [1] })).code !== 0) return undefined;
  const args = ['lfs', 'push', 'origin', commit];
  const { code, stderr } = await git.run(args, { allow: [-1, 1, 2, 128] });
  return code === 0 ? undefined : gitError(args, stderr).message;
}
