// Makes the commit that a run starts from: the user's checkout as it is now, without the files that must not enter
// their repository.

import fs from 'node:fs';
import path from 'node:path';
import { tooLargeToCommit } from '../../core/git/local-files.ts';
import type { Origin } from '../../core/goal/goal.ts';
import { GITLINK } from '../../core/goal/scope.ts';
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import { isSecretFile } from '../../core/security/secret-files.ts';
import { copyIndex, withTempFolder } from '../files.ts';
import { SecretScanner } from '../secrets/scanner.ts';
import { filesToCarry } from './checkout.ts';
import { type Git, gitIn } from './git.ts';
import { changesBetween, commitTree, type Difference, editTree, entryObjectId, writeEmptyTree } from './objects.ts';
import { toBytes } from './path-bytes.ts';
import { copyCommit, packCommit } from './refs.ts';
import { resolveSnapshot } from './remote.ts';
import { checkoutGitDir, excludesWith, type Repository, withObjectFolder } from './repository.ts';
import { stageAll } from './stage.ts';

export interface CheckoutSnapshot extends Pick<Origin, 'base' | 'tree' | 'uncommitted' | 'localFiles'> {
  /** A git pack with the contents of `localFiles.secret`, for `holdOverlay`. */
  overlayPack?: Buffer;
}

/**
 * Uncommitted edits to the `hidden` paths are left out too. `known` has the user's secret values. The checkout's index,
 * HEAD and files are not changed.
 */
export function snapshotCheckout(
  userRepository: Repository,
  hidden: readonly string[],
  known: readonly string[],
): Promise<CheckoutSnapshot> {
  return withStagedCheckout(userRepository, async ({ repository, head, staged, large }) => {
    const before = head?.tree ?? (await writeEmptyTree(repository));
    const changes = staged === before ? [] : await changesBetween(repository, before, staged);
    const shown = changes.filter((change) => !hidden.includes(change.path));
    const found = await new SecretScanner(repository, known, { uncommitted: true }).added(before, shown);
    const flagged = new Set(found.map((secret) => secret.path));
    const secret = shown.filter(
      ({ path: file, status, entry }) =>
        status !== 'deleted' && !entry.startsWith(GITLINK) && (isSecretFile(file) || flagged.has(file)),
    );
    const undone = changes
      .filter((change) => hidden.includes(change.path) || secret.includes(change))
      .map((change) => ({ path: change.path, entry: change.entryBefore }));
    const tree = undone.length > 0 ? await editTree(repository, staged, undone) : staged;

    const local = await packLocalFiles(
      repository,
      large.filter((file) => !hidden.includes(file)),
      secret,
    );
    if (head?.tree === tree) return { base: head.commit, tree, uncommitted: false, ...local };
    const base = await commitTree(repository, tree, head?.commit, 'Uncommitted work from before the run');
    await copyCommit(repository, base);
    return { base, tree, uncommitted: true, ...local };
  });
}

/**
 * The staged files as one commit on top of `parent`, with the objects that the user's repository lacks. Unlike a base, it has
 * the files that may hold a secret, because all of a change must be judged. So nothing is written to that repository.
 */
export async function packStaged(
  { repository, staged: tree }: Pick<StagedCheckout, 'repository' | 'staged'>,
  parent: Snapshot,
): Promise<{ work: Snapshot; pack?: Buffer }> {
  if (tree === parent.tree) return { work: parent };
  const commit = await commitTree(repository, tree, parent.commit, 'Uncommitted work');
  return { work: { commit, tree }, pack: await packCommit(repository, commit, true) };
}

/** Adds a pack's objects to the repository's object folder. */
export async function storePack({ git }: Repository, pack: Buffer): Promise<void> {
  await git.run(['index-pack', '--stdin'], { input: pack });
}

export interface StagedCheckout {
  /** Its new objects go to a temporary folder. */
  repository: Repository;
  head: Snapshot | undefined;
  /** The tree of the checkout's files, without `large`. */
  staged: string;
  large: string[];
}

/** Calls `use` with the checkout's files as a tree. The checkout's index, HEAD and files are not changed. */
export function withStagedCheckout<T>(
  userRepository: Repository,
  use: (staged: StagedCheckout) => Promise<T>,
): Promise<T> {
  const { checkout, env } = userRepository;
  return withTempFolder(async (folder) => {
    const repository = withObjectFolder(userRepository, path.join(folder, 'objects'));
    const index = path.join(folder, 'index');
    const excludes = path.join(folder, 'excludes');
    const extraEnv = { GIT_INDEX_FILE: index, GIT_OBJECT_DIRECTORY: repository.objects };
    const git = gitIn(
      checkout,
      env,
      ['-c', `core.excludesFile=${excludes}`, '-c', 'core.sparseCheckout=false'],
      extraEnv,
    );
    const ownIndex = path.join(checkoutGitDir(userRepository), 'index');
    if (fs.existsSync(ownIndex)) copyIndex(ownIndex, index);
    const carried = await filesToCarry(userRepository);
    fs.writeFileSync(excludes, excludesWith(userRepository, carried));

    const [head, untracked] = await Promise.all([resolveSnapshot(git, 'HEAD'), listUntracked(git, checkout)]);
    const linkedWorktrees = untracked.filter((file) => file.endsWith('/'));
    const large = tooLargeToCommit(untracked.map((file) => ({ path: file, bytes: fileSize(checkout, file) })));
    fs.writeFileSync(excludes, excludesWith(userRepository, [...carried, ...large, ...linkedWorktrees]));
    await stageAll(git);
    return use({ repository, head, staged: await git.text(['write-tree']), large });
  });
}

async function packLocalFiles(
  { git }: Repository,
  large: string[],
  secret: Difference[],
): Promise<Pick<CheckoutSnapshot, 'localFiles' | 'overlayPack'>> {
  if (large.length + secret.length === 0) return {};
  const overlaid = secret.map((change) => ({ path: change.path, committed: change.entryBefore, local: change.entry }));
  const input = secret.map(({ entry }) => `${entryObjectId(entry)}\n`).join('');
  const packed = secret.length > 0 ? await git.run(['pack-objects', '--quiet', '--stdout'], { input }) : undefined;
  return { localFiles: { large, secret: overlaid }, overlayPack: packed?.stdout };
}

function fileSize(checkout: string, file: string): number {
  return fs.lstatSync(toBytes(path.join(checkout, file)), { throwIfNoEntry: false })?.size ?? 0;
}

/**
 * Lists untracked files, including those of a repository nested in the checkout. A linked worktree is listed as one
 * folder.
 */
async function listUntracked(git: Git, checkout: string): Promise<string[]> {
  const files = await git.list(['ls-files', '-z', '--others', '--exclude-standard']);
  const nested = files.filter(
    (file) =>
      file.endsWith('/') && fs.statSync(path.join(checkout, file, '.git'), { throwIfNoEntry: false })?.isDirectory(),
  );
  if (nested.length === 0) return files;
  // Git only looks into a nested repository if the index has a file there, so add a placeholder. Staging removes it
  // again, because no such file exists.
  const empty = await git.text(['hash-object', '-w', '--stdin'], { input: '' });
  const input = nested.map((folder) => `100644 ${empty}\t${folder}.pawl-placeholder\0`).join('');
  await git.run(['update-index', '-z', '--index-info'], { input });
  return listUntracked(git, checkout);
}
