// The user's checkout. pawl reads it, and writes to it only in `pawl apply` and `pawl land`.

import fs from 'node:fs';
import path from 'node:path';
import { withoutLogin } from '../../core/git/repository-id.ts';
import type { Origin } from '../../core/goal/goal.ts';
import { SECRET_FILES } from '../../core/goal/scope.ts';
import { InputError } from '../../core/shared/errors.ts';
import { denyMatcher } from '../../core/shared/globs.ts';
import { oneLine } from '../../core/shared/text.ts';
import type { Env } from '../../process/which.ts';
import { gitIn } from './git.ts';
import { listIncluded } from './included.ts';
import type { Repository } from './repository.ts';

export type CheckoutLocation = Pick<Origin, 'checkout' | 'gitDir' | 'folder' | 'remote'>;

export async function findCheckout(cwd: string, env: Env): Promise<CheckoutLocation> {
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
  // An older git prints an option that it does not know, such as --path-format.
  if (checkout.startsWith('--')) throw new InputError('pawl needs git 2.32 or later. Upgrade git.');
  const place = { checkout, gitDir, folder: path.relative(checkout, fs.realpathSync(cwd)) };
  // Only a shared store identifies a repository by its origin.
  if (!env.PAWL_DATABASE_URL) return place;
  const address = await gitIn(cwd, env).text(['config', 'remote.origin.url'], { allow: [1] });
  if (!address) return place;
  return { ...place, remote: address.includes(':') ? withoutLogin(address) : path.resolve(checkout, address) };
}

/**
 * The untracked files that are copied into a worktree and never committed: secret files, and those in
 * `.worktreeinclude`.
 */
export async function filesToCarry(repository: Repository): Promise<string[]> {
  const { secrets, included } = await findFilesToCarry(repository);
  return [...new Set([...secrets, ...included])];
}

/** Like `filesToCarry`, by kind. An included repository is listed as one folder. */
export async function findFilesToCarry(repository: Repository): Promise<{ secrets: string[]; included: string[] }> {
  const { checkout, env } = repository;
  if (!fs.existsSync(checkout)) return { secrets: [], included: [] };
  const git = gitIn(checkout, env);
  const untracked = await git.list([
    'ls-files',
    '-z',
    '--others',
    '--exclude-standard',
    '--exclude=node_modules',
    '--exclude=.venv',
  ]);
  const included = await listIncluded(repository, 'files');
  return {
    secrets: untracked.filter(denyMatcher(SECRET_FILES)),
    included: included.filter((file) => !/(^|\/)(\.venv|node_modules)(\/|$)/.test(file)),
  };
}

export async function hasUncommittedWork({ checkout, env }: Repository): Promise<boolean> {
  return (await gitIn(checkout, env).text(['status', '--porcelain', '--untracked-files=normal'])) !== '';
}
