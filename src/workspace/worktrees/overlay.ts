// Uncommitted files of the user's that may hold a secret. A worktree has them as the user did at the start, and trees
// and commits have them as HEAD does. Once an agent edits one, it is part of the change like any other.
import fs from 'node:fs';
import path from 'node:path';
import type { Overlaid } from '../../core/goal/goal.ts';
import { isInside } from '../../core/shared/paths.ts';
import { readRecord, realPath, writeRecord } from '../files.ts';
import { isHeld, markHeld, unmarkHeld } from '../git/held-commits.ts';
import { editTree } from '../git/objects.ts';
import type { Repository } from '../git/repository.ts';
import type { Worktree } from './worktree.ts';

/** Their contents are held back like a commit, under this name. */
const HELD_AS = 'overlay';

/** Puts the pack of their contents into the repository's folder for new objects. */
export async function holdOverlay(repository: Repository, pack: Buffer): Promise<void> {
  await repository.git.run(['index-pack', '--stdin'], { input: pack });
  markHeld(repository, HELD_AS);
}

/** Those of `files` whose contents the repository has. A replay, for one, has none. */
export function heldOverlay(repository: Repository, files: readonly Overlaid[] = []): readonly Overlaid[] {
  return isHeld(repository, HELD_AS) ? files : [];
}

export function releaseOverlay(repository: Repository): void {
  unmarkHeld(repository, HELD_AS);
}

function recordFile({ slot }: Worktree): string {
  return path.join(slot, 'overlay.json');
}

export function overlayOf(worktree: Worktree): Overlaid[] {
  return readRecord<Overlaid[]>(recordFile(worktree)) ?? [];
}

export function setOverlay(worktree: Worktree, files: readonly Overlaid[]): void {
  writeRecord(recordFile(worktree), files);
}

/** An idle worktree keeps no secret. The next checkout writes the files as they are committed. */
export function removeOverlay(worktree: Worktree): void {
  const root = realPath(worktree.root);
  for (const overlaid of overlayOf(worktree)) {
    const file = path.join(root, overlaid.path);
    if (isInside(realPath(path.dirname(file)), root)) fs.rmSync(file, { recursive: true, force: true });
  }
  fs.rmSync(recordFile(worktree), { force: true });
}

/** The tree of the files that the user and a worktree have for `tree`. */
export function withOverlay(repository: Repository, files: readonly Overlaid[], tree: string): Promise<string> {
  return swap(repository, files, tree, 'committed', 'local');
}

/** The tree to commit for the files of `tree`. */
export function withoutOverlay(repository: Repository, files: readonly Overlaid[], tree: string): Promise<string> {
  return swap(repository, files, tree, 'local', 'committed');
}

async function swap(
  repository: Repository,
  files: readonly Overlaid[],
  tree: string,
  from: 'committed' | 'local',
  to: 'committed' | 'local',
): Promise<string> {
  if (files.length === 0) return tree;
  const lines = await repository.git.list(['ls-tree', '-r', '-z', tree]);
  const entries = new Map(
    lines.map((line) => [line.slice(line.indexOf('\t') + 1), line.replace(/^(\d+) \w+ (\w+)\t.*/s, '$1 $2')]),
  );
  const matches = (file: Overlaid): boolean =>
    entries.has(file.path) ? entries.get(file.path) === file[from] : file[from].startsWith('000000');
  const edits = files.filter(matches).map((file) => ({ path: file.path, entry: file[to] }));
  return edits.length > 0 ? editTree(repository, tree, edits) : tree;
}
