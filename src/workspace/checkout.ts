// The user's checkout. pawl reads it, and writes to it only in `pawl apply`.

import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../core/errors.ts';
import { restricting } from '../core/globs.ts';
import type { Origin } from '../core/goal.ts';
import { withoutLogin } from '../core/project.ts';
import { SECRET_FILES } from '../core/scope.ts';
import { oneLine } from '../core/text.ts';
import type { Env } from '../process/which.ts';
import { copyIndex, withTempFolder } from './files.ts';
import { type Git, gitIn } from './git.ts';
import { commitTree } from './objects.ts';
import { snapshotOf } from './remote.ts';
import { excludesWith, type Repository } from './repository.ts';
import { stageAll } from './stage.ts';

export type Place = Pick<Origin, 'checkout' | 'gitDir' | 'folder' | 'remote'>;

export async function findCheckout(cwd: string, env: Env): Promise<Place> {
  if (!fs.statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new InputError(`There is no folder ${cwd}.`);
  const args = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir'];
  const { code, stdout, stderr } = await gitIn(cwd, env).run(args, { allow: [128] });
  const [checkout, gitDir] = stdout.toString().split('\n');
  if (code !== 0 || !checkout || !gitDir) {
    const cause = /not a git repository/.test(stderr)
      ? 'Go to your project’s folder, or run: git init'
      : oneLine(stderr, 400);
    throw new InputError(`pawl works in a git checkout, and ${cwd} is not in one. ${cause}`);
  }
  if (checkout.startsWith('--')) throw new InputError('pawl needs git 2.32 or later. Upgrade git.');
  const place = { checkout, gitDir, folder: path.relative(checkout, fs.realpathSync(cwd)) };
  const address =
    env.PAWL_DATABASE_URL && (await gitIn(cwd, env).text(['config', 'remote.origin.url'], { allow: [1] }));
  return address
    ? { ...place, remote: address.includes(':') ? withoutLogin(address) : path.resolve(checkout, address) }
    : place;
}

/** Files that a worktree gets as copies and that are never committed. */
export async function filesToCarry({ checkout, env }: Repository): Promise<string[]> {
  const git = gitIn(checkout, env);
  const untracked = await git.list([
    'ls-files',
    '-z',
    '--others',
    '--exclude-standard',
    '--exclude=node_modules',
    '--exclude=.venv',
  ]);
  const secrets = untracked.filter(restricting(SECRET_FILES));
  const list = path.join(checkout, '.worktreeinclude');
  if (!fs.existsSync(list)) return secrets;
  const args = ['ls-files', '-z', '--others', '--ignored', `--exclude-from=${list}`];
  const included = (await git.list(args)).filter((file) => !/(^|\/)(\.venv|node_modules)(\/|$)|\/$/.test(file));
  return [...new Set([...secrets, ...included])];
}

/** Lends `work` a git whose index is a private copy with all of the checkout's files staged, and that index's tree. */
export function withStagedCheckout<T>(
  repository: Repository,
  work: (git: Git, tree: string) => Promise<T>,
): Promise<T> {
  const { checkout, env } = repository;
  return withTempFolder(async (folder) => {
    const [index, excludes] = [path.join(folder, 'index'), path.join(folder, 'excludes')];
    const [ownIndex, carried] = await Promise.all([
      gitIn(checkout, env).text(['rev-parse', '--path-format=absolute', '--git-path', 'index']),
      filesToCarry(repository),
    ]);
    if (fs.existsSync(ownIndex)) copyIndex(ownIndex, index);
    fs.writeFileSync(excludes, excludesWith(repository, carried));
    const git = gitIn(checkout, env, ['-c', `core.excludesFile=${excludes}`], { GIT_INDEX_FILE: index });
    return work(git, await stageAll(git));
  });
}

/** The checkout as it stands, as a commit, less any uncommitted work on `hidden`. Its index, HEAD and files stay. */
export function snapshotCheckout(
  repository: Repository,
  hidden: readonly string[],
): Promise<Pick<Origin, 'base' | 'tree' | 'uncommitted'>> {
  return withStagedCheckout(repository, async (git, staged) => {
    if (hidden.length > 0) await git.run(['--literal-pathspecs', 'reset', '--quiet', '--', ...hidden]);
    const tree = hidden.length > 0 ? await git.text(['write-tree']) : staged;
    const head = await snapshotOf(git, 'HEAD');
    if (head?.tree === tree) return { base: head.commit, tree, uncommitted: false };
    const base = await commitTree(repository, tree, head?.commit, 'Uncommitted work from before the run');
    return { base, tree, uncommitted: true };
  });
}
