// A mirror is a machine's own clone of `origin`. Workers exchange a run's commits through refs on `origin`.

import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { addressKey } from '../../core/git/repository-id.ts';
import { SHARED_REFS } from '../../core/run/failover.ts';
import { errorCode, InputError, OutsideError } from '../../core/shared/errors.ts';
import type { Env } from '../../process/which.ts';
import { removeTree } from '../files.ts';
import type { CheckoutLocation } from '../git/checkout.ts';
import { type Git, gitError, gitIn } from '../git/git.ts';
import { checkpointRef } from '../git/refs.ts';
import { originLacksRef } from '../git/remote.ts';
import type { Repository } from '../git/repository.ts';

const FETCH = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
const PUSH = ['push', '--quiet', '--no-verify', '--no-follow-tags', '--recurse-submodules=no', '--no-signed', 'origin'];
/** -1 is a timeout or a signal, and 141 is a broken pipe. */
const ORIGIN_FAILURES = [-1, 1, 128, 141];

/** A clone, a fetch or a push failed. `refused` means that origin was reachable and rejected the push. */
export class OriginError extends OutsideError {
  readonly pushing: boolean;
  readonly refused: boolean;

  constructor(message: string, pushing: boolean, refused: boolean) {
    super(message);
    this.pushing = pushing;
    this.refused = refused;
  }
}

async function runOnOrigin(git: Git, args: readonly string[]): Promise<void> {
  const { code, stderr } = await git.run(args, { allow: ORIGIN_FAILURES });
  if (code !== 0) throw originError(args, stderr);
}

function originError(args: readonly string[], stderr: string): OutsideError {
  const error = gitError(args, stderr);
  if (errorCode(error) === 'ENOSPC') return error;
  // A push exits with 1 whether origin rejected it or the connection broke.
  return new OriginError(error.message, args[0] === 'push', stderr.includes('[remote rejected]'));
}

/** One queue for each folder, because two fetches into one repository fail on each other's locks. */
const FETCH_QUEUES = new Map<string, LimitFunction>();

function oneAtATime<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const limit = FETCH_QUEUES.get(folder) ?? pLimit(1);
  FETCH_QUEUES.set(folder, limit);
  return limit(work);
}

export function isMirror({ checkout }: Pick<CheckoutLocation, 'checkout'>): boolean {
  return /\/mirrors\/[\da-f]{10}\/[^/]+$/.test(checkout);
}

/**
 * Clones the mirror if it is missing. Origin's default branch is checked out in it, for the loop files and the scripts
 * that they name. `fresh` updates that branch.
 */
export async function openMirror(home: string, remote: string, env: Env, fresh: boolean): Promise<CheckoutLocation> {
  const key = addressKey(remote);
  const checkout = path.join(
    home,
    'mirrors',
    createHash('sha256').update(key).digest('hex').slice(0, 10),
    path.basename(key),
  );
  const place = { checkout, gitDir: path.join(checkout, '.git'), folder: '', remote };
  // Skip the queue when there is nothing to do, because another run's fetch may hang in it.
  if (!fresh && fs.existsSync(checkout)) return place;
  await oneAtATime(checkout, async () => {
    if (!fs.existsSync(checkout)) await cloneMirror(home, remote, checkout, env);
    else if (fresh) await updateMirror(checkout, env);
  });
  return place;
}

async function cloneMirror(home: string, remote: string, checkout: string, env: Env): Promise<void> {
  const draft = `${checkout}.${randomUUID()}`;
  fs.mkdirSync(path.dirname(checkout), { recursive: true });
  try {
    await runOnOrigin(gitIn(home, env), ['clone', '--quiet', '--no-local', '--no-tags', '--', remote, draft]);
    // The rename fails if another process has cloned the mirror first, which is fine.
    await fs.promises.rename(draft, checkout).catch(() => {});
  } finally {
    await removeTree(draft);
  }
}

async function updateMirror(checkout: string, env: Env): Promise<void> {
  const git = gitIn(checkout, env);
  const args = [...FETCH, '--refmap=', 'origin', '+HEAD:refs/mirror/head'];
  const { code, stderr } = await git.run(args, { allow: ORIGIN_FAILURES });
  if (code === 0) {
    await git.run(['reset', '--quiet', '--hard', 'refs/mirror/head']);
    return;
  }
  // An origin with no default branch has no loop files, and runs do not need them. After a timeout, asking would hang too.
  if (code === 128 && (await originLacksRef(git, 'HEAD'))) return;
  throw originError(args, stderr);
}

export async function requireDefaultBranch({ checkout }: CheckoutLocation, env: Env): Promise<void> {
  if (/\tHEAD$/m.test(await gitIn(checkout, env).text(['ls-remote', 'origin', 'HEAD']))) return;
  throw new InputError(
    'Workers read loops from origin’s default branch, and it has none. Push one, or name it in the bare repository: git symbolic-ref HEAD refs/heads/main',
  );
}

export async function sendCommits(
  { checkout, env }: Repository,
  run: string,
  commits: readonly string[],
): Promise<void> {
  if (commits.length === 0) return;
  await runOnOrigin(gitIn(checkout, env), [
    ...PUSH,
    ...commits.map((commit) => `+${commit}:${checkpointRef(run, commit)}`),
  ]);
}

/**
 * Whether the commits are here with all their objects. A running or interrupted fetch may have brought a commit without
 * its files.
 */
export async function hasCompleteCommits({ git }: Repository, commits: readonly string[]): Promise<boolean> {
  if (commits.length === 0) return true;
  const input = commits.map((commit) => `${commit}\n`).join('');
  const args = ['rev-list', '--objects', '--quiet', '--stdin', '--not', '--glob=refs/*'];
  return (await git.run(args, { input, allow: [128] })).code === 0;
}

/** Fetches any of `commits` that are missing: first from the refs of `runs`, and then from origin's branches. */
export async function receiveCommits(
  repository: Repository,
  runs: readonly string[],
  commits: readonly string[],
): Promise<void> {
  const git = gitIn(repository.checkout, repository.env);
  const sources = [
    runs.map((run) => `+${SHARED_REFS}${run}/*:${SHARED_REFS}${run}/*`),
    ['+refs/heads/*:refs/remotes/origin/*'],
  ];
  if (await hasCompleteCommits(repository, commits)) return;
  return oneAtATime(repository.checkout, async () => {
    if (await hasCompleteCommits(repository, commits)) return;
    for (const refs of sources) {
      await runOnOrigin(git, [...FETCH, '--no-prune', '--refmap=', 'origin', ...refs]);
      if (await hasCompleteCommits(repository, commits)) return;
    }
    throw new OutsideError(
      `A commit of run ${runs[0]} is no longer on origin. A run that is finished keeps only its result there, and pawl gc removes the rest.`,
    );
  });
}

export interface RunRef {
  run: string;
  ref: string;
}

/** The checkpoint refs on `origin`, of `runs` or of all runs. */
export async function sharedRefs({ checkout, env }: Repository, runs: readonly string[] = ['*']): Promise<RunRef[]> {
  const lines = await gitIn(checkout, env).text([
    'ls-remote',
    'origin',
    ...runs.map((run) => `${SHARED_REFS}${run}/*`),
  ]);
  return [...lines.matchAll(/\t(refs\/pawl\/(\w+)\/[\da-f]{12})$/gm)].map(([, ref = '', run = '']) => ({ run, ref }));
}

export async function dropRefs({ checkout, env }: Repository, refs: readonly string[]): Promise<void> {
  for (let from = 0; from < refs.length; from += 500)
    await gitIn(checkout, env).run([...PUSH, ...refs.slice(from, from + 500).map((ref) => `:${ref}`)]);
}
