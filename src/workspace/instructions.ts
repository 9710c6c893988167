// The files that an agent's CLI loads by itself, and obeys as the project's word.
import fs from 'node:fs';
import path from 'node:path';
import { removeTree } from './files.ts';
import { filesToCarry } from './git/checkout.ts';
import { changesBetween, editTree } from './git/objects.ts';
import { setFiles } from './worktrees/contents.ts';
import { copyFromCheckout } from './worktrees/copies.ts';
import type { Worktree } from './worktrees/worktree.ts';

/** Each CLI's folder counts whole: beside rules and skills it holds sub-agents and styles, and it may be a link. */
const INSTRUCTIONS = /(^|\/)((AGENTS|CLAUDE|GEMINI)[^/]*\.md$|\.(agents|claude|codex|gemini|opencode)(\/|$))/;

/**
 * In a checkout of `tree`, makes them those of `startTree`, and returns the ones that differ between the two. HEAD stays.
 * `mayCarry` says which of the user's own untracked files this checkout may hold.
 */
export async function restoreInstructions(
  worktree: Worktree,
  startTree: string,
  tree: string,
  mayCarry: (file: string) => boolean,
): Promise<string[]> {
  const { repository, root, git } = worktree;
  // Where the file system ignores case, a CLI that opens CLAUDE.md gets claude.md.
  const pattern = new RegExp(INSTRUCTIONS, fs.existsSync(path.join(root, '.GIT')) ? 'i' : '');
  const instructs = (file: string): boolean => pattern.test(file);
  const changed = (await changesBetween(repository, startTree, tree)).filter((change) => instructs(change.path));
  const edits = changed.map((change) => ({ path: change.path, entry: change.entryBefore }));
  await setFiles(worktree, edits.length > 0 ? await editTree(repository, tree, edits) : tree);

  // The change's code has run here, in an install or a check, and may have written some that git ignores.
  const strays = (await git.list(['ls-files', '-z', '--others', '--exclude=node_modules'])).filter(instructs);
  for (const file of strays) await removeTree(path.join(root, file));
  if (strays.length > 0) {
    const carried = await filesToCarry(repository);
    copyFromCheckout(
      worktree,
      strays.filter((file) => carried.includes(file) && mayCarry(file)),
    );
  }
  return edits.map((edit) => edit.path);
}
