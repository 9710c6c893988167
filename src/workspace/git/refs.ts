// A run's refs. Checkpoints are kept under refs/pawl/ID/, which protects them from git's gc.

import fs from 'node:fs';
import path from 'node:path';
import { goalTitle } from '../../core/goal/goal.ts';
import { OutsideError } from '../../core/shared/errors.ts';
import { gitInGitDir, type Repository } from './repository.ts';

export function checkpointRef(run: string, commit: string): string {
  return `refs/pawl/${run}/${commit.slice(0, 12)}`;
}

/**
 * A pack of the objects that `commit` adds to its parent. With `local`, only those that the user's repository lacks.
 */
export async function packCommit({ git }: Repository, commit: string, local: boolean): Promise<Buffer> {
  const args = ['pack-objects', '--quiet', '--revs', '--stdout', '--window=0', ...(local ? ['--local'] : [])];
  return (await git.run(args, { input: `${commit}^!\n` })).stdout;
}

/** Copies a commit from the run's object folder into the user's repository, which must have the commit's parent. */
export async function copyCommit(repository: Repository, commit: string): Promise<void> {
  const { gitDir, env } = repository;
  await gitInGitDir(gitDir, env).run(['unpack-objects', '-q'], { input: await packCommit(repository, commit, true) });
}

/** Adds a ref for a commit in the user's repository, so that git's gc keeps the commit. */
export async function keepCommit({ gitDir, env }: Repository, run: string, commit: string): Promise<void> {
  await gitInGitDir(gitDir, env).run(['update-ref', checkpointRef(run, commit), commit]);
}

export async function dropCommit(
  { gitDir, env }: Pick<Repository, 'gitDir' | 'env'>,
  run: string,
  commit: string,
): Promise<void> {
  await gitInGitDir(gitDir, env).run(['update-ref', '-d', checkpointRef(run, commit)], { allow: [1] });
}

/** Only the run's owner writes its refs, so a lock that a new owner finds was left by a crash. */
export function clearRefLocks({ gitDir }: Repository, run: string): void {
  const folder = path.join(gitDir, 'refs', 'pawl', run);
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  for (const name of names.filter((file) => file.endsWith('.lock')))
    fs.rmSync(path.join(folder, name), { force: true });
}

export function branchName(run: string, goalText: string): string {
  const words =
    goalTitle(goalText)
      .normalize('NFKD')
      .replace(/\p{M}|['’]s?/gu, '')
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? [];
  const keywords = words.filter((word) => !/^(a|an|the|make|pass|to|of|in|on|and|so|that|it|is|for|all)$/.test(word));
  const name = [run, ...keywords.slice(0, 4)].join('-');
  return `pawl/${name.slice(0, 48).replace(/-$/, '')}`;
}

/**
 * Points the run's branch at `commit` and returns the branch's name. If the user has checked out that branch or
 * committed to it, it is left alone and the next free name is used. `own` lists the run's commits.
 */
export async function deliverBranch(
  { gitDir, env }: Repository,
  wanted: string,
  commit: string,
  own: readonly string[],
): Promise<string> {
  const git = gitInGitDir(gitDir, env);
  let failure = '';
  // The last name is for a repository that has a branch called "pawl". Git then allows no branch under "pawl/".
  for (const name of [wanted, ...[2, 3, 4].map((n) => `${wanted}-${n}`), wanted.replace('/', '-')]) {
    const ref = `refs/heads/${name}`;
    const listed = await git.text(['for-each-ref', '--format=%(objectname) %(worktreepath)', ref]);
    const [tip = '', checkedOut] = listed.split(' ');
    if (tip === commit) return name;
    if (tip && (checkedOut || !own.includes(tip))) continue;
    const { code, stderr } = await git.run(['update-ref', '-m', 'pawl', ref, commit, tip], { allow: [1, 128] });
    if (code === 0) return name;
    failure ||= stderr.trim();
  }
  throw new OutsideError(`Could not make the branch ${wanted} for commit ${commit}. ${failure}`);
}
