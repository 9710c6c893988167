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

/** Where the runs that one person's or loop's run consists of write their git objects. */
export function objectsFolder(home: string, firstRun: string): string {
  return path.join(home, 'objects', firstRun);
}

/** Names the run that has this mark, for a pawl that its agent starts and that is given no way to a shared store. */
export function markFile(home: string, mark: string): string {
  return path.join(home, `mark-${mark}`);
}
