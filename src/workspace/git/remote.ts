// Reads the branches of `origin`, and pushes to them without overwriting anything.

import { randomUUID } from 'node:crypto';
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import { oneLine } from '../../core/shared/text.ts';
import { type Git, gitError, gitIn } from './git.ts';
import { pushLfsObjects } from './lfs.ts';
import { fromBytes } from './path-bytes.ts';
import type { Repository } from './repository.ts';

/** Git runs in the checkout, because a remote's address may be a path relative to the checkout. */
export function gitInCheckout({ checkout, env }: Repository): Git {
  return gitIn(checkout, env);
}

/** The address of every remote, by name. */
export async function listRemotes({ git }: Repository): Promise<Map<string, string>> {
  const pairs = await git.list(['config', '-z', '--get-regexp', '^remote\\..*\\.url$'], { allow: [1] });
  return new Map(pairs.map((pair) => pair.replace(/^remote\.|\.url(?=\n)/g, '').split('\n') as [string, string]));
}

/** The commit and the tree of a revision. Undefined if there is no such revision. */
export async function resolveSnapshot(git: Git, revision: string): Promise<Snapshot | undefined> {
  const args = ['log', '-1', '--no-show-signature', '--format=%H %T', revision, '--'];
  const [commit, tree] = (await git.text(args, { allow: [128] })).split(' ');
  return commit && tree ? { commit, tree } : undefined;
}

/** As `resolveSnapshot`, for a name that a user gave. It must name one commit. */
export async function resolveCommit(git: Git, name: string): Promise<Snapshot | undefined> {
  return /^[-^]|\.\./.test(name) ? undefined : resolveSnapshot(git, `${name}^{commit}`);
}

/**
 * Fetches `ref`, a full ref name or HEAD, from `origin`. Changes none of the user's refs. Undefined if `origin` has no
 * such ref.
 */
export async function fetchRef(repository: Repository, ref: string): Promise<Snapshot | undefined> {
  const git = gitInCheckout(repository);
  const tempRef = `refs/pawl/fetching/${randomUUID()}`;
  const quiet = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-prune', '--refmap='];
  const args = ['fetch', ...quiet, 'origin', `+${ref}:${tempRef}`];
  for (let tries = 1; ; tries++) {
    const { code, stderr } = await git.run(args, { allow: [1, 128] });
    if (code === 0) break;
    if (await originLacksRef(git, ref)) return undefined;
    // After a fetch git looks at every worktree, and fails on one that another process is adding. Only the message shows that.
    if (tries === 3 || !/worktrees\/|bad object/.test(stderr)) throw gitError(args, stderr);
  }
  try {
    return await resolveSnapshot(git, tempRef);
  } finally {
    await git.run(['update-ref', '-d', tempRef]);
  }
}

/**
 * Whether `origin` answers, and has no `ref`. Call this after a failed fetch, whose exit code is the same for a missing
 * ref as for an unreachable `origin`.
 */
export async function originLacksRef(git: Git, ref: string): Promise<boolean> {
  const { code, stdout } = await git.run(['ls-remote', 'origin', ref], { allow: [-1, 1, 128, 141] });
  // The pattern also matches longer names that end with `ref`.
  return code === 0 && !fromBytes(stdout).includes(`\t${ref}\n`);
}

/** The default branch of `origin`. */
export async function readDefaultBranch(repository: Repository): Promise<string | undefined> {
  const listed = await gitInCheckout(repository).text(['ls-remote', '--symref', 'origin', 'HEAD']);
  return /^ref: refs\/heads\/(\S+)/.exec(listed)?.[1];
}

/**
 * The commits of `tip` since the nearest tag on `origin`, and the time of the tagged commit. Without a tag, all commits
 * of `tip`.
 */
export async function sinceLastTag(
  repository: Repository,
  tip: string,
): Promise<{ commits: Set<string>; taggedAt?: number }> {
  const git = gitInCheckout(repository);
  const tags = await git.text(['ls-remote', '--tags', 'origin']);
  const tagged = new Set(tags.split('\n').map((line) => line.split('\t')[0]));
  const log = await git.text(['rev-list', '--timestamp', '--topo-order', tip]);
  const history = log.split('\n').map((line) => line.split(' '));
  const [seconds, tag] = history.find(([, commit]) => tagged.has(commit)) ?? [];
  const commits = tag
    ? (await git.text(['rev-list', `${tag}..${tip}`])).split('\n')
    : history.map(([, commit = '']) => commit);
  return { commits: new Set(commits), taggedAt: tag ? Number(seconds) * 1000 : undefined };
}

/** False too if this repository does not have `commit`. */
export async function isAncestor({ git }: Repository, commit: string, of: string): Promise<boolean> {
  return (await git.run(['merge-base', '--is-ancestor', commit, of], { allow: [1, 128] })).code === 0;
}

export interface PushFailure {
  message: string;
  /** A signal ended git before its timeout. */
  killed: boolean;
}

/**
 * Moves a branch of `origin` to `commit`. With `expected`, it does so only if the branch is still there, and otherwise only
 * forward. Returns how git failed, if it did.
 */
export async function pushBranch(
  repository: Repository,
  branch: string,
  commit: string,
  expected?: string,
): Promise<PushFailure | undefined> {
  const lfsFailure = await pushLfsObjects(repository, commit);
  if (lfsFailure) return { message: lfsFailure, killed: false };
  const ref = `refs/heads/${branch}`;
  const only = ['--no-follow-tags', '--recurse-submodules=no', '--no-signed'];
  if (expected !== undefined) only.push(`--force-with-lease=${ref}:${expected}`);
  const args = ['push', '--quiet', ...only, 'origin', `${commit}:${ref}`];
  const { code, stderr, timedOut } = await gitInCheckout(repository).run(args, { allow: [1, 128, -1] });
  if (code === 0) return undefined;
  return { message: oneLine(stderr, 500) || 'git push was killed.', killed: code === -1 && !timedOut };
}
