// Inspects the checkout at the paths that a change touches, and nowhere else.

import path from 'node:path';
import type { DiskView } from '../../core/git/apply/layout.ts';
import { childOf, isReserved, parentsOf } from '../../core/git/apply/paths.ts';
import type { ApplyRefusal } from '../../core/git/apply/refusal.ts';
import type { FileChange, FileVersion } from '../../core/git/apply/versions.ts';
import { GITLINK } from '../../core/goal/scope.ts';
import type { Env } from '../../process/which.ts';
import type { Git } from '../git/git.ts';
import { type Fingerprint, pathIn, readFingerprint } from './disk.ts';

export interface IndexEntry extends FileVersion {
  /** False if the entry is marked skip-worktree or assume-unchanged. */
  watched: boolean;
}

export type GitIndex = ReadonlyMap<string, IndexEntry>;

export interface Original extends Fingerprint {
  /** The path as spelled on disk. */
  path: string;
}

export interface TargetFile extends FileChange {
  /** The file or link that the checkout has at this path. */
  original: Original | undefined;
}

export interface CheckoutView {
  root: string;
  gitDir: string;
  git: Git;
  disk: DiskView;
  index: GitIndex;
  /** The folders of the commit that the change starts from. */
  baseFolders: ReadonlySet<string>;
}

export async function readIndex(git: Git, env?: Env): Promise<GitIndex> {
  const lines = await git.list(['ls-files', '-z', '-v', '--stage'], { env });
  return new Map(
    lines.map((line) => {
      const tab = line.indexOf('\t');
      const [tag = '', mode = '', id = ''] = line.slice(0, tab).split(' ');
      return [line.slice(tab + 1), { mode, id, watched: !/[Sa-z]/.test(tag) }];
    }),
  );
}

export async function inspectTargets(
  checkout: CheckoutView,
  changes: readonly FileChange[],
): Promise<TargetFile[] | ApplyRefusal> {
  const { index, disk } = checkout;
  const reserved = changes.filter((change) => isReserved(change.path));
  if (reserved.length > 0) return refuse('reserved', reserved);

  const unwatched = changes.filter((change) => index.get(change.path)?.watched === false);
  const behind = unwatched.filter(({ path: file, after }) => {
    const entry = index.get(file);
    return entry?.id !== after?.id || entry?.mode !== after?.mode;
  });
  if (behind.length > 0) return refuse('unwatched', behind);

  const watched = changes.filter((change) => index.get(change.path)?.watched !== false);
  const submodules: FileChange[] = [];
  for (const change of watched) if (await needsSubmoduleWrite(checkout, change)) submodules.push(change);
  if (submodules.length > 0) return refuse('submodule', submodules);

  const files = watched.filter((change) => change.after?.mode !== GITLINK);
  const special = files.filter((change) => disk.entryAt(change.path)?.kind === 'special');
  if (special.length > 0) return refuse('in-the-way', special);

  const touched = new Set(changes.map((change) => change.path));
  return files.map((change) => ({
    path: change.path,
    before: change.before?.mode === GITLINK ? undefined : change.before,
    after: change.after,
    original: findOriginal(checkout, change, touched),
  }));
}

export function refuse(reason: ApplyRefusal['reason'], files: readonly { path: string }[]): ApplyRefusal {
  return { reason, paths: files.map((file) => file.path) };
}

function findOriginal(
  { root, disk }: CheckoutView,
  change: FileChange,
  touched: ReadonlySet<string>,
): Original | undefined {
  const entry = disk.entryAt(change.path);
  if (!entry || entry.kind === 'folder') return undefined;
  // If the file system ignores case, both names of a renamed file lead to it. It counts only for the name that it has
  // on disk.
  if (entry.path !== change.path && touched.has(entry.path)) return undefined;
  const fingerprint = readFingerprint(pathIn(root, entry.path), (change.before ?? change.after)?.id ?? '');
  return fingerprint && { ...fingerprint, path: entry.path };
}

async function needsSubmoduleWrite({ root, git, disk, index }: CheckoutView, change: FileChange): Promise<boolean> {
  const { path: folder, before, after } = change;
  if (before?.mode !== GITLINK && after?.mode !== GITLINK) return false;
  const filled = disk.entryAt(childOf(folder, '.git')) !== undefined;
  if (after?.mode !== GITLINK) return filled;
  if (!filled) return index.get(folder)?.id !== after.id;
  const args = [`--git-dir=${path.join(root, folder, '.git')}`, 'rev-parse', '--quiet', '--verify', 'HEAD'];
  return (await git.text(args, { allow: [1, 128] })) !== after.id;
}

/**
 * The nested repositories into which the new `files` would be written. A folder with a `.git` still belongs to the
 * checkout if it has files in the index or in the commit that the change starts from.
 */
export function repositoriesAround({ disk, index, baseFolders }: CheckoutView, files: readonly string[]): string[] {
  return [...new Set(files.flatMap(parentsOf))]
    .filter((folder) => disk.entryAt(childOf(folder, '.git')) && !baseFolders.has(folder))
    .filter((folder) => ![...index.keys()].some((file) => file.startsWith(`${folder}/`)));
}
