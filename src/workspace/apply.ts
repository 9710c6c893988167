import fs from 'node:fs';
import path from 'node:path';
import { withStagedCheckout } from './checkout.ts';
import { gitError } from './git.ts';
import { changesBetween, patchBetween } from './objects.ts';
import type { Repository } from './repository.ts';

export interface Application {
  /** The files that were written. Empty when the checkout held the change already, or on a conflict. */
  files: string[];
  /** Files in which the checkout's own changes stand in the way. With any, nothing was written. */
  conflicts: string[];
  /** Files of the change that git has been told to look away from. With any, nothing was written. */
  unwatched?: string[];
}

/** Merges the change from `base` to `commit` into the checkout's files, all or nothing, and stages nothing. */
export function applyChange(repository: Repository, base: string, commit: string): Promise<Application> {
  return withStagedCheckout(repository, async (git, current) => {
    const [wanted, moved] = await Promise.all([
      changesBetween(repository, base, commit),
      changesBetween(repository, commit, current),
    ]);
    const differing = new Set(moved.map((change) => change.path));
    const pending = wanted.filter((change) => differing.has(change.path)).map((change) => change.path);
    if (pending.length === 0) return { files: [], conflicts: [] };
    const flagged = (await git.list(['ls-files', '-z', '-v'])).filter((line) => /^[Sa-z]/.test(line));
    const unwatched = flagged.map((line) => line.slice(2)).filter((file) => pending.includes(file));
    if (unwatched.length > 0) return { files: [], conflicts: [], unwatched };

    const input = await patchBetween(repository, base, commit, ['--binary', '--full-index']);
    const there = wanted.filter((change) => !differing.has(change.path));
    const skips = there.map((change) => `--exclude=${change.path.replace(/[\\*?[]/g, '\\$&')}`);
    const args = ['apply', '--cached', '--3way', '--whitespace=nowarn', ...skips];
    const { code, stderr } = await git.run(args, { input, allow: [1] });
    if (code !== 0) {
      const conflicts = pending.filter((file) => stderr.includes(`U ${file}\n`) || stderr.includes(`error: ${file}:`));
      if (conflicts.length === 0) throw gitError(args, stderr);
      return { files: [], conflicts };
    }

    const merged = await git.text(['write-tree']);
    const changes = await changesBetween(repository, current, merged);
    // An ignored file is not in `current`, and git would write over it without a word.
    const inTheWay = changes.filter(
      (change) =>
        change.status === 'added' &&
        fs.lstatSync(path.join(repository.checkout, change.path), { throwIfNoEntry: false })?.isFile(),
    );
    if (inTheWay.length > 0) return { files: [], conflicts: inTheWay.map((change) => change.path) };
    await git.run(['read-tree', '--reset', current]);
    await git.run(['update-index', '-q', '--refresh'], { allow: [1] });
    await git.run(['-c', 'core.sparseCheckout=false', 'read-tree', '-m', '-u', current, merged]);
    return { files: changes.map((change) => change.path), conflicts: [] };
  });
}
