// Reading and writing git objects, with no worktree involved.

import path from 'node:path';
import { mayHideText, splitPatchByFile, withHiddenText } from '../../core/git/patch.ts';
import type { TreeChange } from '../../core/goal/scope.ts';
import { withTempFolder } from '../files.ts';
import { pathInListing } from './git.ts';
import type { Repository } from './repository.ts';

const STATUS: Record<string, TreeChange['status']> = { A: 'added', D: 'deleted' };
const PLAIN_DIFF = ['-r', '--no-renames', '--no-ext-diff', '--no-textconv'];

/** A change, with the file's mode and object id from before the change. */
export interface Difference extends TreeChange {
  entryBefore: string;
}

/** All folders in a commit, without submodules. */
export async function listFolders({ git }: Repository, commit: string): Promise<Set<string>> {
  const lines = await git.list(['ls-tree', '-r', '-d', '-z', commit]);
  return new Set(lines.filter((line) => line.startsWith('040000')).map(pathInListing));
}

export function listFiles({ git }: Repository, tree: string): Promise<string[]> {
  return git.list(['ls-tree', '-r', '-z', '--name-only', '--full-tree', tree]);
}

/** The text files of a tree that hold any of these texts. */
export async function filesWithText({ git }: Repository, tree: string, texts: readonly string[]): Promise<string[]> {
  const patterns = texts.filter((text) => text.trim() !== '').flatMap((text) => ['-e', text]);
  if (patterns.length === 0) return [];
  const found = await git.list(
    ['grep', '-l', '-z', '-I', '-F', '--no-color', '--full-name', ...patterns, tree, '--', ':/'],
    { allow: [1] },
  );
  return found.map((name) => name.slice(tree.length + 1));
}

export async function changesBetween({ git }: Repository, from: string, to: string): Promise<Difference[]> {
  const fields = await git.list(['diff-tree', ...PLAIN_DIFF, '-z', '--raw', '--numstat', from, to]);
  // Git prints two fields for each file in raw form, and then one field for each file with its line counts.
  const files = fields.length / 3;
  return Array.from({ length: files }, (_, at) => {
    const [modeBefore, mode, idBefore, id, status = ''] = (fields[2 * at] as string).slice(1).split(' ');
    const [added, removed] = (fields[2 * files + at] as string).split('\t').map(Number);
    return {
      path: fields[2 * at + 1] as string,
      status: STATUS[status] ?? 'changed',
      entry: `${mode} ${id}`,
      entryBefore: `${modeBefore} ${idBefore}`,
      added: added || 0,
      removed: removed || 0,
    };
  });
}

export async function patchBetween(
  { git }: Repository,
  from: string,
  to: string,
  options: readonly string[] = [],
): Promise<Buffer> {
  return (await git.run(['diff-tree', ...PLAIN_DIFF, '-p', ...options, from, to])).stdout;
}

/**
 * Reads blobs as text. Each of `names` is an object id or `TREE:PATH`. The text is undefined for a name that is missing
 * or is not a file. With `followLinks`, a symbolic link gives the text of its target in the same tree.
 */
export async function readObjects(
  repository: Repository,
  names: readonly string[],
  followLinks = false,
): Promise<(string | undefined)[]> {
  return (await readBlobs(repository, names, followLinks)).map((bytes) => bytes?.toString());
}

/** As `readObjects`, with the bytes. */
export async function readBlobs(
  { git }: Repository,
  names: readonly string[],
  followLinks = false,
): Promise<(Buffer | undefined)[]> {
  if (names.length === 0) return [];
  const { stdout } = await git.run(['cat-file', '--batch', ...(followLinks ? ['--follow-symlinks'] : [])], {
    input: names.map((name) => `${name.replaceAll('\n', '?')}\n`).join(''),
  });
  let at = 0;
  return names.map(() => {
    const end = stdout.indexOf('\n', at);
    const [, type, size] = /^(?:[\da-f]+ )?(\w+) (\d+)$/.exec(stdout.toString('utf8', at, end)) ?? [];
    at = end + 1 + (size === undefined ? 0 : Number(size) + 1);
    return type === 'blob' ? stdout.subarray(end + 1, at - 1) : undefined;
  });
}

/** The size of each object, in bytes. */
export async function readObjectSizes({ git }: Repository, ids: readonly string[]): Promise<number[]> {
  const input = ids.map((id) => `${id}\n`).join('');
  return (await git.text(['cat-file', '--batch-check=%(objectsize)'], { input })).split('\n').map(Number);
}

export function entryObjectId(entry: string): string {
  return entry.split(' ')[1] as string;
}

/**
 * Each changed file's text in `baseTree` and after the change. A text is empty if the file does not exist on that side.
 */
export async function readVersions(
  repository: Repository,
  baseTree: string,
  changes: readonly TreeChange[],
): Promise<{ path: string; before: string; after: string }[]> {
  const texts = await readObjects(
    repository,
    changes.flatMap((change) => [`${baseTree}:${change.path}`, entryObjectId(change.entry)]),
  );
  return changes.map((change, at) => ({
    path: change.path,
    before: texts[2 * at] ?? '',
    after: texts[2 * at + 1] ?? '',
  }));
}

export async function hasPath({ git }: Repository, tree: string, file: string): Promise<boolean> {
  return (await git.run(['cat-file', '-e', `${tree}:${file}`], { allow: [1, 128] })).code === 0;
}

export function writeEmptyTree({ git }: Repository): Promise<string> {
  return git.text(['mktree'], { input: '' });
}

export function writeBlob({ git }: Repository, text: string): Promise<string> {
  return git.text(['hash-object', '-w', '--stdin'], { input: text });
}

/** `entry` is a mode and an object id. Mode 000000 removes the file. */
export interface TreeEdit {
  path: string;
  entry: string;
}

function indexInfo(edits: readonly TreeEdit[]): string {
  // Removals go first, so that a file can take the place of a folder.
  const ordered = edits.toSorted((a, b) => a.entry.localeCompare(b.entry));
  return ordered.map((edit) => `${edit.entry}\t${edit.path}\0`).join('');
}

export function editTree({ git }: Repository, tree: string, edits: readonly TreeEdit[]): Promise<string> {
  return withTempFolder(async (folder) => {
    const env = { GIT_INDEX_FILE: path.join(folder, 'index') };
    await git.run(['read-tree', tree], { env });
    await git.run(['update-index', '--replace', '-z', '--index-info'], { env, input: indexInfo(edits) });
    return git.text(['write-tree'], { env });
  });
}

export function commitTree(
  { git, identity }: Repository,
  tree: string,
  parent: string | undefined,
  message: string,
): Promise<string> {
  const parents = parent ? ['-p', parent] : [];
  const args = ['commit-tree', '--no-gpg-sign', ...parents, '-m', message.replaceAll('\0', ''), tree];
  return git.text(args, { env: identity });
}

/** A patch for a reviewer. It also shows source files that git takes for binary. */
export async function readablePatch(
  repository: Repository,
  from: string,
  to: string,
  options: readonly string[] = [],
): Promise<string> {
  const patch = (await patchBetween(repository, from, to, options)).toString();
  if (!splitPatchByFile(patch).some(mayHideText)) return patch;
  return withHiddenText(patch, (await patchBetween(repository, from, to, [...options, '--text'])).toString());
}
