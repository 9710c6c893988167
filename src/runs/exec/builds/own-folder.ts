import fs from 'node:fs';
import path from 'node:path';
import { buildsFolder } from '../../../workspace/worktrees/pool.ts';
import type { Worktree } from '../../../workspace/worktrees/worktree.ts';

/** Where a command runs, as far as its build tools are concerned. */
export interface BuildPlace {
  worktree: Worktree;
  /** Where the checks run, relative to the worktree's root. */
  folder: string;
  /** The variables that the goal or the loop explicitly passes on. */
  listed: readonly string[];
  /** Whether the sandbox lets the command write to a folder of the user's. */
  canWrite(folder: string): boolean;
}

/**
 * A folder for one tool in one worktree. `fill` is called only when the folder is new. Commands can put links there, so
 * it is filled where they cannot reach it, and pawl never writes in it again.
 */
export function ownFolder({ slot }: Worktree, name: string, fill?: (draft: string, folder: string) => void): string {
  const folder = path.join(buildsFolder(slot), name);
  if (fs.lstatSync(folder, { throwIfNoEntry: false })) return folder;
  fs.mkdirSync(buildsFolder(slot), { recursive: true });
  const draft = fs.mkdtempSync(path.join(slot, 'draft-'));
  fill?.(draft, folder);
  fs.renameSync(draft, folder);
  return folder;
}
