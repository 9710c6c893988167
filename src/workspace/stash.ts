// All worktrees share one stash. In a clean worktree `git stash` saves nothing, so the `pop` after it takes the user's.
import path from 'node:path';
import { readIfThere } from './files.ts';
import { gitIn } from './git.ts';
import type { Repository } from './repository.ts';

export interface StashEntry {
  commit: string;
  message: string;
}

/** Oldest first. Read from the file, because this is asked twice in every turn. */
export function readStash({ gitDir }: Repository): StashEntry[] {
  const lines = readIfThere(path.join(gitDir, 'logs', 'refs', 'stash')) ?? '';
  return [...lines.matchAll(/^\w+ (\w+) [^\t]*\t(.*)$/gm)].map(([, commit = '', message = '']) => ({
    commit,
    message,
  }));
}

/** Puts back the entries of `before` that are gone, unless the user's checkout holds them now, and returns them. */
export async function restoreStash(repository: Repository, before: readonly StashEntry[]): Promise<StashEntry[]> {
  const { git, checkout, env, identity } = repository;
  const left = new Set(readStash(repository).map(({ commit }) => commit));
  const restored: StashEntry[] = [];
  for (const entry of before.filter(({ commit }) => !left.has(commit))) {
    const { commit, message } = entry;
    const [stashed, differing] = await Promise.all([
      git.list(['diff-tree', '-r', '-z', '--name-only', `${commit}^`, commit]),
      gitIn(checkout, env).list(['diff', '-z', '--name-only', commit, '--']),
    ]);
    if (stashed.length > 0 && stashed.every((file) => !differing.includes(file))) continue;
    await git.run(['update-ref', '--create-reflog', '-m', message, 'refs/stash', commit], { env: identity });
    restored.push(entry);
  }
  return restored;
}
