// Uncommitted files of the user's that hold a secret. A worktree has them as the user does, and trees and commits have
// them as HEAD does. Once an agent edits one, it is part of the change like any other.
import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../core/paths.ts';
import { readRecord, realPath, writeRecord } from './files.ts';
import { changesBetween, editTree } from './objects.ts';
import type { Worktree } from './worktree.ts';

/** A file's mode and object id in commits, and in the worktree. */
interface Overlaid {
  path: string;
  committed: string;
  local: string;
}

function recordFile({ slot }: Worktree): string {
  return path.join(slot, 'overlay.json');
}

/** Takes what the tree `local` has over `committed` for the overlay. */
export async function setOverlay(worktree: Worktree, committed: string, local: string): Promise<void> {
  const changes = await changesBetween(worktree.repository, committed, local);
  writeRecord(
    recordFile(worktree),
    changes.map((change): Overlaid => ({ path: change.path, committed: change.entryBefore, local: change.entry })),
  );
}

/** An idle worktree keeps no secret. The next checkout writes the files as they are committed. */
export function removeOverlay(worktree: Worktree): void {
  const root = realPath(worktree.root);
  for (const overlaid of readRecord<Overlaid[]>(recordFile(worktree)) ?? []) {
    const file = path.join(root, overlaid.path);
    if (isInside(realPath(path.dirname(file)), root)) fs.rmSync(file, { recursive: true, force: true });
  }
  fs.rmSync(recordFile(worktree), { force: true });
}

/** The tree of the files that a worktree shows for `tree`. */
export function withOverlay(worktree: Worktree, tree: string): Promise<string> {
  return swap(worktree, tree, 'committed', 'local');
}

/** The tree to commit for the files of `tree`. */
export function withoutOverlay(worktree: Worktree, tree: string): Promise<string> {
  return swap(worktree, tree, 'local', 'committed');
}

async function swap(worktree: Worktree, tree: string, from: keyof Overlaid, to: keyof Overlaid): Promise<string> {
  const { repository } = worktree;
  const files = readRecord<Overlaid[]>(recordFile(worktree)) ?? [];
  if (files.length === 0) return tree;
  const lines = await repository.git.list([
    '--literal-pathspecs',
    'ls-tree',
    '-z',
    tree,
    ...files.map((file) => file.path),
  ]);
  const entries = new Map(
    lines.map((line) => [line.slice(line.indexOf('\t') + 1), line.replace(/^(\d+) \w+ (\w+)\t.*/s, '$1 $2')]),
  );
  const matches = (file: Overlaid): boolean =>
    entries.has(file.path) ? entries.get(file.path) === file[from] : file[from].startsWith('000000');
  const edits = files.filter(matches).map((file) => ({ path: file.path, entry: file[to] }));
  return edits.length > 0 ? editTree(repository, tree, edits) : tree;
}
