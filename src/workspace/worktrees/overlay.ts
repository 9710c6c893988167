// The overlay is the user's uncommitted files that may hold a secret. A worktree has these files as the user had them
// at the start. Trees and commits have them as they are in HEAD. Once an agent edits such a file, it is part of the
// change like any other file.

import fs from 'node:fs';
import path from 'node:path';
import type { OverlayFile } from '../../core/goal/goal.ts';
import { isInside } from '../../core/shared/paths.ts';
import { readJsonFile, realPath, writeJsonFile } from '../files.ts';
import { pathInListing } from '../git/git.ts';
import { isHeld, markHeld, unmarkHeld } from '../git/held-commits.ts';
import { editTree } from '../git/objects.ts';
import type { Repository } from '../git/repository.ts';
import { storePack } from '../git/snapshot.ts';
import type { Worktree } from './worktree.ts';

/** The overlay's contents are marked as held back, like a commit, under this name. */
const HELD_AS = 'overlay';

/** Stores the pack of the overlay's contents in the run's object folder. */
export async function holdOverlay(repository: Repository, pack: Buffer): Promise<void> {
  await storePack(repository, pack);
  markHeld(repository, HELD_AS);
}

/**
 * Returns `files` if the repository has the overlay's contents, and otherwise nothing. A replay's repository does not
 * have them.
 */
export function heldOverlay(repository: Repository, files: readonly OverlayFile[] = []): readonly OverlayFile[] {
  return isHeld(repository, HELD_AS) ? files : [];
}

export function releaseOverlay(repository: Repository): void {
  unmarkHeld(repository, HELD_AS);
}

function recordFile({ slot }: Worktree): string {
  return path.join(slot, 'overlay.json');
}

export function readOverlay(worktree: Worktree): OverlayFile[] {
  return readJsonFile<OverlayFile[]>(recordFile(worktree)) ?? [];
}

export function setOverlay(worktree: Worktree, files: readonly OverlayFile[]): void {
  writeJsonFile(recordFile(worktree), files);
}

/**
 * Removes the overlay's files, so that an idle worktree keeps no secret. The next checkout writes their committed
 * versions.
 */
export function removeOverlay(worktree: Worktree): void {
  const root = realPath(worktree.root);
  for (const overlaid of readOverlay(worktree)) {
    const file = path.join(root, overlaid.path);
    if (isInside(realPath(path.dirname(file)), root)) fs.rmSync(file, { recursive: true, force: true });
  }
  fs.rmSync(recordFile(worktree), { force: true });
}

/** `tree` with the user's local versions of `files`. This is what a worktree holds. */
export function withOverlay(repository: Repository, files: readonly OverlayFile[], tree: string): Promise<string> {
  return swapVersions(repository, files, tree, 'committed', 'local');
}

/** `tree` with the committed versions of `files`. This is what gets committed. */
export function withoutOverlay(repository: Repository, files: readonly OverlayFile[], tree: string): Promise<string> {
  return swapVersions(repository, files, tree, 'local', 'committed');
}

async function swapVersions(
  repository: Repository,
  files: readonly OverlayFile[],
  tree: string,
  from: 'committed' | 'local',
  to: 'committed' | 'local',
): Promise<string> {
  if (files.length === 0) return tree;
  const lines = await repository.git.list(['ls-tree', '-r', '-z', tree]);
  const entries = new Map(lines.map((line) => [pathInListing(line), line.replace(/^(\d+) \w+ (\w+)\t.*/s, '$1 $2')]));
  const matches = (file: OverlayFile): boolean =>
    entries.has(file.path) ? entries.get(file.path) === file[from] : file[from].startsWith('000000');
  const edits = files.filter(matches).map((file) => ({ path: file.path, entry: file[to] }));
  return edits.length > 0 ? editTree(repository, tree, edits) : tree;
}
