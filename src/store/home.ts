import os from 'node:os';
import path from 'node:path';
import type { Env } from '../process/which.ts';

/** Where pawl keeps its journal, logs and worktrees. */
export function homeOf(env: Env): string {
  if (env.PAWL_HOME) return path.resolve(env.PAWL_HOME);
  const state = env.XDG_STATE_HOME && path.isAbsolute(env.XDG_STATE_HOME) ? env.XDG_STATE_HOME : undefined;
  return path.join(state ?? path.join(env.HOME ?? os.homedir(), '.local', 'state'), 'pawl');
}

export function runFolder(home: string, run: string): string {
  return path.join(home, 'runs', run);
}

/** The folder for the git objects of a top-level run and all of its subruns. */
export function objectsFolder(home: string, firstRun: string): string {
  return path.join(home, 'objects', firstRun);
}

/**
 * The file that names the run with this mark. A pawl that the run's agent starts reads it, having no access to a shared
 * store.
 */
export function markFile(home: string, mark: string): string {
  return path.join(home, `mark-${mark}`);
}
