import { type Git, gitError } from './git.ts';

/** Git cannot store these, and one of them must not cost all the rest. */
const UNSTORABLE =
  /does not have a commit checked out|Permission denied|invalid path|unsupported file type|can only add regular/;

/** Stages every file that is not ignored, and returns the tree. `unnest` is given folders that hold an empty repository. */
export async function stageAll(git: Git, unnest?: (folder: string) => Promise<void>): Promise<string> {
  const args = ['add', '--all', '--ignore-errors'];
  const { code, stderr } = await git.run(args, { allow: [1] });
  const failed =
    code !== 0 && (!UNSTORABLE.test(stderr) || /No space left|Disk quota|insufficient permission/.test(stderr));
  if (failed) throw gitError(args, stderr);
  const nested = [...stderr.matchAll(/^error: '(.*)\/' does not have a commit checked out$/gm)];
  if (!unnest || nested.length === 0) return git.text(['write-tree']);
  for (const [, folder = ''] of nested) await unnest(folder);
  return stageAll(git);
}
