import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../../core/shared/paths.ts';
import type { Env } from '../../process/which.ts';
import { prependPaths, redirectToWorktree, withVenv } from '../environment.ts';
import { realPath } from '../files.ts';
import type { Worktree } from '../worktrees/worktree.ts';
import { folderAndParents } from './plan.ts';
import { borrowVenv, isVenv } from './venv.ts';

/** The path of the worktree's counterpart of one of the user's virtual environments. */
function venvInWorktree({ repository: { checkout }, root, slot }: Worktree, venv: string): string {
  return isInside(venv, checkout) ? path.join(root, path.relative(checkout, venv)) : path.join(slot, 'venv');
}

function activeVenv({ repository: { env } }: Worktree): string | undefined {
  return env.VIRTUAL_ENV ? realPath(env.VIRTUAL_ENV) : undefined;
}

function uvProject({ root }: Worktree, folder: string): string | undefined {
  return folderAndParents(folder)
    .map((dir) => path.join(root, dir))
    .findLast((dir) => fs.existsSync(path.join(dir, 'uv.lock')));
}

/** The user's virtual environments that a worktree borrows packages from. None if uv manages the project. */
export function usersVenvs(worktree: Worktree, folder: string): string[] {
  if (uvProject(worktree, folder)) return [];
  const { checkout } = worktree.repository;
  const usual = folderAndParents(folder).flatMap((dir) =>
    ['.venv', 'venv'].map((name) => path.join(checkout, dir, name)),
  );
  return [...new Set([activeVenv(worktree) ?? [], usual].flat())].filter(isVenv);
}

/** Gives the worktree a counterpart of each of the user's virtual environments, and returns their paths. */
export async function borrowVenvs(worktree: Worktree, folder: string): Promise<string[]> {
  const { checkout } = worktree.repository;
  const sources = usersVenvs(worktree, folder);
  for (const source of sources) await borrowVenv(source, venvInWorktree(worktree, source), checkout, worktree.root);
  return sources.map((source) => venvInWorktree(worktree, source));
}

/** The environment variables with which commands use the worktree's code, and never the checkout's. */
export function worktreeEnv(worktree: Worktree, folder: string): Env {
  const env = redirectToWorktree(worktree.repository.env, worktree.repository.checkout, worktree.root);
  const project = uvProject(worktree, folder);
  const active = activeVenv(worktree);
  if (project) return withVenv(env, path.join(project, '.venv'));
  if (active && isVenv(venvInWorktree(worktree, active))) return withVenv(env, venvInWorktree(worktree, active));

  // pawl cannot redirect an editable install in another kind of Python, such as conda's. PYTHONPATH takes priority over
  // such an install.
  const packages = folderAndParents(folder)
    .map((dir) => path.join(worktree.root, dir))
    .filter((dir) => ['pyproject.toml', 'setup.py'].some((name) => fs.existsSync(path.join(dir, name))))
    .map((dir) => (fs.existsSync(path.join(dir, 'src')) ? path.join(dir, 'src') : dir));
  return packages.length > 0 ? { ...env, PYTHONPATH: prependPaths(packages.reverse(), env.PYTHONPATH) } : env;
}
