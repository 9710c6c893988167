// Removes committed files that a worktree must not show. They are marked skip-worktree, so git does not see them as
// deleted.

import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../../core/shared/paths.ts';
import { readIfExists, realPath } from '../files.ts';
import { nulList } from '../git/path-bytes.ts';
import type { Worktree } from './worktree.ts';

export async function hideFiles({ git, root, slot }: Worktree, files: readonly string[]): Promise<void> {
  const tracked = files.length === 0 ? [] : await git.list(['--literal-pathspecs', 'ls-files', '-z', '--', ...files]);
  if (tracked.length === 0) return;
  const input = nulList(tracked);
  fs.writeFileSync(path.join(slot, 'hidden'), input);
  await git.run(['update-index', '--skip-worktree', '-z', '--stdin'], { input });
  for (const file of tracked.map((name) => path.join(root, name))) {
    if (isInside(realPath(path.dirname(file)), root)) fs.rmSync(file, { force: true });
  }
}

/** Clears the marks. The next checkout writes the files again. */
export async function unhideFiles({ git, slot }: Worktree): Promise<void> {
  const input = readIfExists(path.join(slot, 'hidden'));
  if (input === undefined) return;
  await git.run(['update-index', '--no-skip-worktree', '-z', '--stdin'], { input });
  fs.rmSync(path.join(slot, 'hidden'));
}
