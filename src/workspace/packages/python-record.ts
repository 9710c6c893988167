// What was set up for Python in a worktree. It is kept in the slot, so that a resumed run finds it.

import path from 'node:path';
import type { Env } from '../../process/which.ts';
import { readJsonFile, removeTree, writeJsonFile } from '../files.ts';
import type { Worktree } from '../worktrees/worktree.ts';

export interface PythonRecord {
  /** The user's environments whose packages the worktree uses. */
  borrowed: string[];
  /** The projects, relative to the root, for which Poetry or Pipenv would install into an environment of pawl's. */
  installable: string[];
  /** The first of these environments that exists is activated. */
  activated: string[];
  /** Variables that lead Python and its project managers to pawl's folders. */
  variables: Env;
  /** The folder with the start-up module. */
  startup?: string;
}

/** The folder for Python's files that have no place in the worktree. Commands may read and write it. */
export function pythonFolder({ slot }: Worktree): string {
  return path.join(slot, 'venv');
}

function recordFile({ slot }: Worktree): string {
  return path.join(slot, 'python.json');
}

export function readPythonRecord(worktree: Worktree): PythonRecord {
  const none = { borrowed: [], installable: [], activated: [], variables: {} };
  return readJsonFile<PythonRecord>(recordFile(worktree)) ?? none;
}

export function writePythonRecord(worktree: Worktree, record: PythonRecord): void {
  writeJsonFile(recordFile(worktree), record);
}

export async function removePython(worktree: Worktree): Promise<void> {
  await removeTree(recordFile(worktree));
  await removeTree(pythonFolder(worktree));
}
