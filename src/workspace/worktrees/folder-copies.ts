// A worktree's copies of whole folders: those in `.worktreeinclude`, and those that package managers fill.

import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../../core/shared/paths.ts';
import { readIfExists, readJsonFile, realPath, writeJsonFile } from '../files.ts';
import { innermost, listIgnored } from '../git/included.ts';
import { toBytes } from '../git/path-bytes.ts';
import { isPythonEnvironment } from '../packages/venv.ts';
import { canWriteInside } from './copies.ts';
import { copyTree } from './copy-tree.ts';
import type { Worktree } from './worktree.ts';

/** All paths are relative to the root, and may name files too. */
export interface WantedFolders {
  included: readonly string[];
  dependencies: readonly string[];
  /** The files that the worktree must not get. */
  withheld: readonly string[];
}

function recordFile({ slot }: Worktree): string {
  return path.join(slot, 'folders.json');
}

/** The full paths of the folders that `copyFolders` copied. */
export function copiedFolders(worktree: Worktree): string[] {
  return readJsonFile<string[]>(recordFile(worktree)) ?? [];
}

/**
 * Copies the folders from the checkout. A Python environment holds absolute paths, so it is not copied. Returns those
 * that were met, for the caller to borrow.
 */
export async function copyFolders(worktree: Worktree, wanted: WantedFolders): Promise<string[]> {
  const { repository, root } = worktree;
  const withheld = new Set(wanted.withheld.map((file) => path.join(repository.checkout, file)));
  const environments: string[] = [];
  const folders: string[] = [];
  const skips = (file: string, isFolder: boolean): boolean => {
    if (!isFolder) return withheld.has(file);
    if (!isPythonEnvironment(file)) return isLinkedWorktree(file, repository.gitDir);
    environments.push(file);
    return true;
  };
  const copy = async (entries: readonly string[]): Promise<string[]> => {
    const linked: string[][] = [];
    const whole = [...new Set(entries.map(wholeNodeModules))];
    for (const entry of whole.filter((each) => !isInstalled(root, each) && canWriteInside(root, each))) {
      const from = sourceOf(repository.checkout, entry);
      const to = path.join(root, entry);
      if (withheld.has(path.join(repository.checkout, entry))) continue;
      await removeKeptModules(worktree, entry);
      linked.push(await copyTree(worktree, { from, to, skips, keepsStats: true }));
      if (fs.lstatSync(to, { throwIfNoEntry: false })?.isDirectory()) folders.push(to);
    }
    return linked.flat();
  };

  await copy(wanted.dependencies);
  // An included link is useless without its target, so an ignored target comes too.
  const tried = new Set<string>();
  let entries = wanted.included;
  while (entries.length > 0) {
    const missing = (await copy(entries)).filter((target) => !tried.has(target) && !fs.existsSync(target));
    for (const target of missing) tried.add(target);
    const targets = missing.map((target) => path.relative(root, target));
    entries = targets.length > 0 ? ignoredParts(targets, await listIgnored(repository)) : [];
  }
  if (wanted.included.some((entry) => folders.includes(path.join(root, entry)))) await renewSources(worktree);
  writeJsonFile(recordFile(worktree), folders);
  return environments;
}

/**
 * A used slot keeps the times of the files that did not change. Tools such as Cargo and make would then trust what the
 * checkout has since built from other sources.
 */
async function renewSources({ git, root }: Worktree): Promise<void> {
  const now = new Date();
  for (const name of await git.list(['ls-files', '-z'])) {
    const file = toBytes(path.join(root, name));
    if (fs.lstatSync(file, { throwIfNoEntry: false })) fs.lutimesSync(file, now, now);
  }
  await git.run(['update-index', '-q', '--refresh']);
}

/** What git ignores of the `wanted` paths: all of a path, or some of what it holds. */
export function ignoredParts(wanted: readonly string[], ignored: readonly string[]): string[] {
  const entries = innermost(ignored);
  const parts = wanted.flatMap((file) =>
    entries.some((entry) => isInside(file, entry)) ? [file] : entries.filter((entry) => isInside(entry, file)),
  );
  return [...new Set(parts)];
}

/** A link that is listed by itself and leads out of the checkout is replaced by a copy of its target. */
function sourceOf(checkout: string, entry: string): string {
  const file = path.join(checkout, entry);
  const real = realPath(file);
  return isInside(real, checkout) ? file : real;
}

/** A slot keeps or removes a node_modules folder as one piece, so a path inside one stands for all of it. */
function wholeNodeModules(entry: string): string {
  return entry.replace(/(^|\/)node_modules\/.*/s, '$1node_modules');
}

/** A project's own node_modules, and the files of its .venv, come with its other packages. */
function isInstalled(root: string, entry: string): boolean {
  if (/(^|\/)\.venv\//.test(entry)) return true;
  const manifest = path.join(root, path.dirname(entry), 'package.json');
  return path.basename(entry) === 'node_modules' && fs.existsSync(manifest);
}

/** In a copy of one of the user's other worktrees, git would act on the user's repository. */
function isLinkedWorktree(folder: string, gitDir: string): boolean {
  const pointer = /^gitdir: (.*)/.exec(readIfExists(path.join(folder, '.git')) ?? '')?.[1];
  return pointer !== undefined && isInside(realPath(path.resolve(folder, pointer)), gitDir);
}

/** A used slot keeps every node_modules folder, and a copy writes over nothing. */
async function removeKeptModules({ git, root }: Worktree, entry: string): Promise<void> {
  if (fs.lstatSync(path.join(root, entry), { throwIfNoEntry: false })?.isDirectory())
    await git.run(['--literal-pathspecs', 'clean', '-ffdxq', '--', entry]);
}
