// Gives a worktree the user's Python environments, in such a way that they run the worktree's code.

import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../../core/shared/paths.ts';
import { type Env, which } from '../../process/which.ts';
import { matchInWorktree, prependPaths, redirectToWorktree, withVenv } from '../environment.ts';
import { realPath } from '../files.ts';
import { canWriteInside } from '../worktrees/copies.ts';
import type { Worktree } from '../worktrees/worktree.ts';
import { folderAndParents, foldersWith, inCheckout, type Projects } from './projects.ts';
import { uvProjects } from './python-installs.ts';
import { pythonFolder, readPythonRecord, writePythonRecord } from './python-record.ts';
import { writeStartupModule } from './python-startup.ts';
import { createStores } from './python-stores.ts';
import { writeUserSite } from './python-user-site.ts';
import { type Borrowing, borrowEnvironment, isPythonEnvironment, isVenv } from './venv.ts';

/** These folders hold no environment, or only those that their tool makes again. */
const NOT_SEARCHED = ['node_modules', '__pycache__', '.tox', '.nox'];

export function usesPython({ files }: Projects): boolean {
  return [...files].some((file) => /(\.py|pyproject\.toml|Pipfile)$/.test(file));
}

/** The environments among the checkout's `ignored` paths, and those one level down, as in `.direnv`. */
export function environmentsAmong({ repository }: Worktree, ignored: readonly string[]): string[] {
  return ignored
    .filter((entry) => !entry.split('/').some((name) => NOT_SEARCHED.includes(name)))
    .map((entry) => path.join(repository.checkout, entry))
    .flatMap((folder) => (isPythonEnvironment(folder) ? [folder] : foldersIn(folder).filter(isPythonEnvironment)));
}

function foldersIn(folder: string): string[] {
  try {
    const entries = fs.readdirSync(folder, { withFileTypes: true });
    return entries.filter((entry) => entry.isDirectory()).map(({ name }) => path.join(folder, name));
  } catch {
    return [];
  }
}

/**
 * Borrows the environments that were `found` in the checkout, the active ones and those of Python's project managers.
 * Returns their counterparts.
 */
export async function preparePython(
  worktree: Worktree,
  projects: Projects,
  found: readonly string[],
  altered: readonly string[],
): Promise<string[]> {
  const { repository, root } = worktree;
  const { checkout, env } = repository;
  const active = activeVenv(worktree);
  const conda = env.CONDA_PREFIX && env.CONDA_DEFAULT_ENV !== 'base' ? realPath(env.CONDA_PREFIX) : undefined;
  const synced = which('uv', env) ? uvProjects(worktree, projects) : [];
  // After an edit to uv.lock, a borrowed environment would still have the packages that the edit removed.
  const outdated = foldersWith(altered, ['uv.lock'])
    .filter((folder) => synced.includes(folder))
    .map((folder) => path.join(checkout, folder, '.venv'));
  const usual = projects.above.flatMap((folder) => ['.venv', 'venv'].map((name) => path.join(checkout, folder, name)));
  const inProject = [...new Set([...found, ...usual, active?.source ?? [], conda ?? []].flat())]
    .filter((source) => isInside(source, checkout) && isPythonEnvironment(source) && !outdated.includes(source))
    .filter((source) => canWriteInside(root, path.relative(checkout, source)))
    .map((source) => ({ source, target: path.join(root, path.relative(checkout, source)) }));
  const stores = createStores(worktree, projects);
  const outside = active && !isInside(active.source, checkout) ? [active] : [];
  const borrowings = [...inProject, ...outside, ...stores.borrowings];
  for (const borrowing of borrowings) await borrowEnvironment(worktree, borrowing);

  // Poetry and Pipenv prefer the active environment to their own, and conda's is only linked.
  const hasOwnVenv = (folder: string): boolean =>
    isVenv(path.join(root, folder, '.venv')) || stores.borrowings.some(({ project }) => project === folder);
  const installable = foldersWith(projects.files, ['pyproject.toml', 'Pipfile']).filter(
    (folder) => active || (!conda && hasOwnVenv(folder)),
  );
  // The user may work in an environment of their own, in a project whose authors use uv.
  const uvVenvs = projects.above
    .filter((folder) => synced.includes(folder) && (inCheckout(worktree, folder, '.venv') || !(active || conda)))
    .map((folder) => path.join(root, folder, '.venv'));
  const startup = usesPython(projects) ? writeStartupModule(worktree) : undefined;
  const userSite = startup && !active ? { PYTHONUSERBASE: writeUserSite(worktree, startup) } : {};
  writePythonRecord(worktree, {
    borrowed: borrowings.map(({ source }) => source),
    installable,
    activated: [...uvVenvs.slice(-1), ...(active ? [active.target] : [])],
    variables: { ...stores.variables, ...userSite },
    startup,
  });
  return borrowings.map(({ target }) => target);
}

function activeVenv(worktree: Worktree): Borrowing | undefined {
  const { checkout, env } = worktree.repository;
  const source = env.VIRTUAL_ENV && realPath(env.VIRTUAL_ENV);
  if (!source || !isVenv(source)) return undefined;
  const target = matchInWorktree(source, checkout, worktree.root) ?? path.join(pythonFolder(worktree), 'active');
  return { source, target };
}

/** The user's environments whose packages a worktree uses. */
export function usersVenvs(worktree: Worktree): string[] {
  return readPythonRecord(worktree).borrowed;
}

/** The environment variables with which commands use the worktree's code, and never the checkout's. */
export function worktreeEnv(worktree: Worktree, folder: string, kept: readonly string[] = []): Env {
  const env = redirectToWorktree(worktree.repository.env, worktree.repository.checkout, worktree.root, kept);
  const { activated, variables, startup } = readPythonRecord(worktree);
  const venv = activated.find(isVenv);
  const first = [startup ?? [], venv ? [] : packageFolders(worktree, folder)].flat();
  return {
    ...(venv ? withVenv(env, venv) : env),
    ...variables,
    ...(first.length > 0 && { PYTHONPATH: prependPaths(first, env.PYTHONPATH) }),
  };
}

/** The folders with the code of the packages that the checks run in. They come before any installed copy. */
function packageFolders({ root }: Worktree, folder: string): string[] {
  const has = (...parts: string[]): boolean => fs.existsSync(path.join(...parts));
  return folderAndParents(folder)
    .map((dir) => path.join(root, dir))
    .filter((dir) => has(dir, 'pyproject.toml') || has(dir, 'setup.py'))
    .map((dir) => (has(dir, 'src') && !has(dir, 'src', '__init__.py') ? path.join(dir, 'src') : dir))
    .reverse();
}
