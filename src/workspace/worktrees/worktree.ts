// A slot's worktree, as pawl's own git sees it: with the user's settings and filters, but with a separate index and
// object folder. Nothing that an agent does to the worktree's `.git` changes what a checkpoint holds, or what pawl
// runs.

import fs from 'node:fs';
import path from 'node:path';
import { configFlags, type Git, gitIn } from '../git/git.ts';
import { checkoutGitDir, excludesWith, type Repository } from '../git/repository.ts';

export interface Worktree {
  repository: Repository;
  /** The folder that holds pawl's files about this worktree. */
  slot: string;
  root: string;
  git: Git;
}

export function indexFile({ slot }: Pick<Worktree, 'slot'>): string {
  return path.join(slot, 'index');
}

export function excludesFile({ slot }: Pick<Worktree, 'slot'>): string {
  return path.join(slot, 'excludes');
}

export function worktreeAt(repository: Repository, slot: string, root: string): Worktree {
  const unfiltered = (repository.locked ? repository.cryptFilters : []).flatMap((name) =>
    ['smudge=', 'clean=', 'required=false'].map((setting) => `filter.${name}.${setting}`),
  );
  const settings = [
    `core.excludesFile=${excludesFile({ slot })}`,
    'core.sparseCheckout=false',
    'index.sparse=false',
    'core.bare=false',
    ...unfiltered,
  ];
  const options = [`--git-dir=${checkoutGitDir(repository)}`, `--work-tree=${root}`, ...configFlags(settings)];
  const extraEnv = { GIT_INDEX_FILE: indexFile({ slot }), GIT_OBJECT_DIRECTORY: repository.objects };
  return { repository, slot, root, git: gitIn(root, repository.env, options, extraEnv) };
}

/**
 * The worktree in a slot, if the slot has one. Its folder has the name that the checkout had when the worktree was
 * created.
 */
export function openWorktree(repository: Repository, slot: string): Worktree | undefined {
  const parent = path.join(slot, 'tree');
  const names = fs.existsSync(parent) && fs.existsSync(indexFile({ slot })) ? fs.readdirSync(parent) : [];
  const name = names.length === 1 ? names[0] : names.find((each) => each === path.basename(repository.checkout));
  return name ? worktreeAt(repository, slot, path.join(parent, name)) : undefined;
}

/** Makes an empty worktree in an empty slot. */
export function createWorktree(repository: Repository, slot: string): Worktree {
  const worktree = worktreeAt(repository, slot, path.join(slot, 'tree', path.basename(repository.checkout)));
  fs.mkdirSync(worktree.root, { recursive: true });
  setCarried(worktree, []);
  return worktree;
}

/**
 * Ignores these untracked files, so that they stay out of every checkpoint and `undoCheckEdits` does not remove them.
 */
export function setCarried(worktree: Worktree, paths: readonly string[]): void {
  fs.writeFileSync(excludesFile(worktree), excludesWith(worktree.repository, paths));
}

/** Only call this while pawl is running no git command in the worktree. */
export function clearIndexLock(worktree: Worktree): void {
  fs.rmSync(`${indexFile(worktree)}.lock`, { force: true });
}

/** Makes the files match `tree`. Ignored and carried files are kept. */
export async function writeFiles({ git, repository }: Worktree, tree: string): Promise<void> {
  // Objects that a partial clone fetches here go to the user's repository, so that the next run finds them.
  const env = {
    GIT_OBJECT_DIRECTORY: path.join(repository.gitDir, 'objects'),
    GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${repository.objects.replace(/["\\]/g, '\\$&')}"`,
  };
  await git.run(['read-tree', '--reset', '-u', tree], { env });
  await git.run(['clean', '-ffdq']);
}

/** The files that differ from the last checkpoint. */
export async function listDirtyFiles({ git }: Worktree): Promise<{ untracked: string[]; modified: string[] }> {
  const lines = await git.list(['ls-files', '-z', '-t', '--modified', '--others', '--exclude-standard']);
  const pick = (untracked: boolean): string[] =>
    lines.filter((line) => line.startsWith('?') === untracked).map((line) => line.slice(2));
  return { untracked: pick(true), modified: pick(false) };
}

/** Whether any file was written or removed after `time`, in epoch milliseconds. */
export async function editedSince(worktree: Worktree, time: number): Promise<boolean> {
  const { untracked, modified } = await listDirtyFiles(worktree);
  const changedAt = (file: string): number =>
    fs.lstatSync(file, { throwIfNoEntry: false })?.ctimeMs ?? changedAt(path.dirname(file));
  return [...untracked, ...modified].some((file) => changedAt(path.join(worktree.root, file)) > time);
}
