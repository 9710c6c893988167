// Puts a change on another commit, as `git cherry-pick` would, with no worktree and without moving a ref.

import { isDeepStrictEqual } from 'node:util';
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import type { Replayed } from '../../core/journal/rebase.ts';
import { OutsideError } from '../../core/shared/errors.ts';
import type { Env } from '../../process/which.ts';
import { gitError } from './git.ts';
import { commitTree, filesWithText } from './objects.ts';
import { fromBytes } from './path-bytes.ts';
import { gitInCheckout } from './remote.ts';
import type { Repository } from './repository.ts';

/** What `git merge-tree` exits with if it does not know `--write-tree`. */
const USAGE_ERROR = 129;

export interface Commit extends Snapshot {
  parent: string;
  message: string;
  /** As git's variables. */
  author: Env;
}

/** The commits after `from` up to `to`, oldest first. */
export async function listCommits({ git }: Repository, from: string, to: string): Promise<Commit[]> {
  const format = ['--no-show-signature', '--encoding=UTF-8', '--date=raw', '--format=%H%n%T%n%P%n%an%n%ae%n%ad%n%B'];
  const entries = await git.list(['log', '-z', '--reverse', '--first-parent', ...format, `${from}..${to}`, '--']);
  return entries.map((entry) => {
    const [commit = '', tree = '', parents = '', name, email, date, ...lines] = entry.split('\n');
    const author = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
    return { commit, tree, parent: parents.split(' ')[0] ?? '', message: lines.join('\n').trimEnd(), author };
  });
}

/**
 * The change from `from` to `to`, on top of `onto`. It keeps its commits if each of them merges, and otherwise becomes one.
 * If `onto` has the change already, `work` is `onto`.
 */
export async function replay(repository: Repository, from: string, to: string, onto: Snapshot): Promise<Replayed> {
  const commits = await listCommits(repository, from, to);
  const last = commits.at(-1);
  if (!last) return merged(onto);
  const whole = await pick(repository, { ...last, parent: from }, onto, last.parent === from);
  if (commits.length === 1 || commits[0]?.parent !== from || whole.conflicts.length > 0) return whole;
  let work = onto;
  for (const commit of commits) {
    const step = await pick(repository, commit, work, true);
    if (step.conflicts.length > 0) return whole;
    work = step.work;
  }
  return work.tree === whole.work.tree && work.tree !== onto.tree ? merged(work) : whole;
}

function merged(work: Snapshot): Replayed {
  return { work, conflicts: [], markers: [], notes: [] };
}

/** `isAsStored` says that `change.parent` is the commit's real parent. */
async function pick(repository: Repository, change: Commit, onto: Snapshot, isAsStored: boolean): Promise<Replayed> {
  const { parent, message } = change;
  if (isAsStored && parent === onto.commit) return merged(change.tree === onto.tree ? onto : snapshotOf(change));
  // Git takes the common parent as the base of a merge, so both sides get `parent` as theirs.
  const [ours, theirs] = await Promise.all([
    commitTree(repository, onto.tree, parent, 'The branch'),
    commitTree(repository, change.tree, parent, 'The change'),
  ]);
  const { tree, paths, notes } = await mergeTrees(repository, ours, theirs);
  if (tree === onto.tree && paths.length === 0) return merged(onto);
  const work = { tree, commit: await commitTree(repository, tree, onto.commit, message) };
  if (paths.length === 0) return merged(work);
  const markers = [`<<<<<<< ${ours}`, `||||||| ${parent.slice(0, 7)}`, `>>>>>>> ${theirs}`];
  const marked = await filesWithText(repository, tree, markers);
  const conflicts = paths.map((file) => ({ path: file, hasMarkers: marked.includes(file) }));
  const named = notes.map((note) => note.replaceAll(ours, 'the branch').replaceAll(theirs, 'this change'));
  return { work, conflicts, markers, notes: named };
}

function snapshotOf({ commit, tree }: Snapshot): Snapshot {
  return { commit, tree };
}

export async function mergesCleanly(repository: Repository, ours: string, theirs: string): Promise<boolean> {
  return (await mergeTrees(repository, ours, theirs)).paths.length === 0;
}

/** Git runs in the checkout, so that the merge drivers which its attributes name are used. */
async function mergeTrees(
  repository: Repository,
  ours: string,
  theirs: string,
): Promise<{ tree: string; paths: string[]; notes: string[] }> {
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', ours, theirs];
  const { code, stdout, stderr } = await gitInCheckout(repository).run(args, { allow: [1, USAGE_ERROR] });
  if (code === USAGE_ERROR)
    throw new OutsideError('Putting work on a newer commit needs git 2.38 or later. Upgrade git.');
  const [tree = '', ...rest] = fromBytes(stdout).split('\0');
  if (!tree) throw gitError(args, stderr);
  const paths = rest.slice(0, Math.max(0, rest.indexOf('')));
  const notes = rest.slice(paths.length).filter((field) => field.startsWith('CONFLICT') && field.endsWith('\n'));
  // Some conflicts, such as a folder that was split, belong to no file. Their tree holds both sides' work.
  return { tree, paths: [...new Set(paths)], notes: notes.map((note) => note.trim()) };
}

/** As `replay`, through each of `stages` in turn, so that each keeps its message. */
export async function replayStages(
  repository: Repository,
  from: string,
  stages: readonly string[],
  onto: Snapshot,
): Promise<Replayed> {
  let replayed = merged(onto);
  for (const [at, stage] of stages.entries()) {
    replayed = await replay(repository, stages[at - 1] ?? from, stage, replayed.work);
    if (replayed.conflicts.length > 0 && stages.length > 1)
      return replay(repository, from, stages.at(-1) as string, onto);
  }
  return replayed;
}

/** Whether the files of `snapshot` have all of the change from `from` to `to`. */
export async function hasChange(
  repository: Repository,
  snapshot: Snapshot,
  from: string,
  to: string,
): Promise<boolean> {
  const { work, conflicts } = await replay(repository, from, to, snapshot);
  return conflicts.length === 0 && work.tree === snapshot.tree;
}

/** The commits of `tip` that may be `commit` after an amend, a rebase or a cherry-pick, which all keep its author and date. */
export async function findRewrites(repository: Repository, commit: string, tip: string): Promise<Commit[]> {
  const [original] = await listCommits(repository, `${commit}^`, commit);
  return (await listCommits(repository, commit, tip)).filter(({ author }) =>
    isDeepStrictEqual(author, original?.author),
  );
}
