// Rebasing a branch in a throwaway worktree. Nothing here moves a ref.

import path from 'node:path';
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import { withTempFolder } from '../files.ts';
import { configFlags, gitIn } from './git.ts';
import { commitTree } from './objects.ts';
import { resolveSnapshot } from './remote.ts';
import type { Repository } from './repository.ts';

export interface Rebased {
  /** The files after merging the branch with its base, with conflict markers. */
  start: Snapshot;
  /**
   * The last rebased commit. The rebased commits have no conflict markers: at a conflict they keep the branch's side.
   */
  onto: string;
  conflicts: string[];
}

const PLAIN = [
  'rebase.updateRefs=false',
  'rebase.autoSquash=false',
  'rebase.rebaseMerges=false',
  'rerere.enabled=false',
  'merge.verifySignatures=false',
];

/**
 * Undefined if a conflict cannot be shown with markers, as when one side deleted a file that the other side changed.
 */
export function rebase(repository: Repository, head: string, base: string): Promise<Rebased | undefined> {
  return withTempFolder(async (folder) => {
    const root = path.join(folder, 'rebase');
    await repository.git.run(['-c', 'core.sparseCheckout=false', 'worktree', 'add', '--quiet', '--detach', root, head]);
    try {
      const git = gitIn(root, repository.env, configFlags(PLAIN), repository.identity);
      const merged = await git.run(['merge', '--quiet', '--no-commit', '--no-ff', base], { allow: [1, 2, 128] });
      const conflicts = await git.list(['diff', '--name-only', '-z', '--diff-filter=U']);
      const marked = conflicts.length > 0 ? await git.list(['grep', '-lzF', `>>>>>>> ${base}`], { allow: [1] }) : [];
      if (merged.code > 1 || conflicts.some((file) => !marked.includes(file))) return undefined;
      await git.run(['add', '--update']);
      const tree = await git.text(['write-tree']);
      await git.run(['reset', '--quiet', '--hard', head]);
      const rebased = await git.run(['rebase', '--quiet', '-X', 'theirs', base], { allow: [1, 128] });
      if (rebased.code !== 0) return undefined;
      const tip = (await resolveSnapshot(git, 'HEAD')) as Snapshot;
      let start = tip;
      if (tip.tree !== tree) {
        start = { tree, commit: await commitTree(repository, tree, tip.commit, 'Reconcile the branch with its base') };
      }
      return { start, conflicts, onto: conflicts.length > 0 ? tip.commit : start.commit };
    } finally {
      await repository.git.run(['worktree', 'remove', '--force', '--force', root], { allow: [128] });
    }
  });
}
