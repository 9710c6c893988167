// Instruction files are the files of a project that an agent's CLI loads by itself, and obeys.
import fs from 'node:fs';
import path from 'node:path';
import { removeTree } from './files.ts';
import { filesToCarry } from './git/checkout.ts';
import { changesBetween, editTree } from './git/objects.ts';
import { setFiles } from './worktrees/contents.ts';
import { copyFromCheckout } from './worktrees/copies.ts';
import type { Worktree } from './worktrees/worktree.ts';

/** The part of an agent's manifest that says which of a project's files instruct the agent. */
interface InstructionSources {
  instructionFilePrefixes: readonly string[];
  instructionFolders: readonly string[];
}

/**
 * Matches the paths of instruction files: `AGENTS*.md`, `.agents/`, and those of each CLI. A CLI's folder counts as a
 * whole, because it also holds sub-agents and output styles, and because the folder itself may be a link.
 */
export function instructionPattern(clis: readonly InstructionSources[]): RegExp {
  const anyOf = (names: string[]): string => names.map((name) => name.replace(/\W/g, '\\$&')).join('|');
  const prefixes = anyOf(['AGENTS', ...clis.flatMap((cli) => cli.instructionFilePrefixes)]);
  const folders = anyOf(['.agents', ...clis.flatMap((cli) => cli.instructionFolders)]);
  return new RegExp(String.raw`(^|/)((${prefixes})[^/]*\.md$|(${folders})(/|$))`);
}

/**
 * In a checkout of `tree`, resets the files that match `instructions` to their versions in `startTree`, and returns the
 * paths that differed. HEAD does not move. `mayCarry` says which of the user's untracked files this checkout may hold.
 */
export async function restoreInstructions(
  worktree: Worktree,
  instructions: RegExp,
  startTree: string,
  tree: string,
  mayCarry: (file: string) => boolean,
): Promise<string[]> {
  const { repository, root, git } = worktree;
  // Where the file system ignores case, a CLI that opens CLAUDE.md gets claude.md.
  const ignoresCase = fs.existsSync(path.join(root, '.GIT'));
  const pattern = new RegExp(instructions, ignoresCase ? 'i' : '');
  const isInstruction = (file: string): boolean => pattern.test(file);
  const changed = (await changesBetween(repository, startTree, tree)).filter((change) => isInstruction(change.path));
  const edits = changed.map((change) => ({ path: change.path, entry: change.entryBefore }));
  await setFiles(worktree, edits.length > 0 ? await editTree(repository, tree, edits) : tree);

  // The change's code has run here, in an install or a check, and may have written instruction files that git ignores.
  const untracked = (await git.list(['ls-files', '-z', '--others', '--exclude=node_modules'])).filter(isInstruction);
  for (const file of untracked) await removeTree(path.join(root, file));
  if (untracked.length > 0) {
    const carried = await filesToCarry(repository);
    await copyFromCheckout(
      worktree,
      untracked.filter((file) => carried.includes(file) && mayCarry(file)),
    );
  }
  return edits.map((edit) => edit.path);
}
