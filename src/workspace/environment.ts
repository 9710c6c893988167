import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../core/shared/paths.ts';
import type { Env } from '../process/which.ts';
import { realPath } from './files.ts';
import { withoutGitLocation } from './git/git.ts';

/** Variables that list the folders in which programs look for code. */
const SEARCH_PATHS = [
  'PATH',
  'NODE_PATH',
  'PYTHONPATH',
  'MYPYPATH',
  'RUBYLIB',
  'PERL5LIB',
  'CLASSPATH',
  'LD_LIBRARY_PATH',
  'GOWORK',
  'BUNDLE_GEMFILE',
];

/**
 * Variables that describe the program that started pawl (`npm run`, `uv run`, a test runner). They would mislead a
 * check. DIRENV_DIFF also holds a packed copy of every variable that direnv has set, secret or not.
 */
const CALLER_VARIABLES =
  /^(npm_(package_|lifecycle_|command$|config_(local_prefix|workspaces?)$)|INIT_CWD$|OLDPWD$|PROJECT_CWD$|PNPM_SCRIPT_SRC_DIR$|UV_PROJECT(_ENVIRONMENT)?$|NODE_TEST_CONTEXT$|DIRENV_(DIFF|DIR|FILE|WATCHES)$|PAWL_(RUN|ROLE|TURN|REPORT|SOCKET|CANDIDATE|PIPE_FAILURE)$)/;

/** Variables whose folder holds no code, even if it is in the checkout. */
const NEVER_MOVED = /^(HOME|TMPDIR|(PAWL|XDG)_\w+)$/;

/** The path in the worktree at `root` that matches `file`. Undefined if `file` is not in the checkout. */
export function matchInWorktree(file: string, checkout: string, root: string): string | undefined {
  if (!path.isAbsolute(file)) return undefined;
  const inside = [file, realPath(file)].find((candidate) => isInside(candidate, checkout));
  return inside === undefined ? undefined : path.join(root, path.relative(checkout, inside));
}

/** A hidden folder does not count: `.cargo` or `.claude` has downloads and logins that only the checkout holds. */
function isProjectPath(file: string, root: string): boolean {
  const isHidden = path
    .relative(root, file)
    .split(path.sep)
    .some((name) => name.startsWith('.'));
  return !isHidden && fs.existsSync(file);
}

/**
 * The user's environment, with paths inside their checkout changed to the same paths inside the worktree at `root`.
 * That applies to every entry of a search path, and to any other variable that names one of the project's files or folders.
 */
export function redirectToWorktree(env: Env, checkout: string, root: string): Env {
  const result = Object.fromEntries(
    Object.entries(withoutGitLocation(env)).filter(([name]) => !CALLER_VARIABLES.test(name)),
  );
  const move = (entry: string): string => matchInWorktree(entry, checkout, root) ?? entry;
  for (const [name, value = ''] of Object.entries(result)) {
    const folder = NEVER_MOVED.test(name) ? undefined : matchInWorktree(value, checkout, root);
    if (folder && isProjectPath(folder, root)) result[name] = value.endsWith(path.sep) ? folder + path.sep : folder;
  }
  for (const name of [...SEARCH_PATHS, 'VIRTUAL_ENV']) {
    const value = result[name];
    if (value) result[name] = value.split(path.delimiter).map(move).join(path.delimiter);
  }
  return result;
}

export function prependPaths(entries: readonly string[], list: string | undefined): string {
  return [...entries, ...(list ? [list] : [])].join(path.delimiter);
}

/** `env` with the virtual environment `venv` active, in place of any other. */
export function withVenv(env: Env, venv: string): Env {
  const former = env.VIRTUAL_ENV && path.join(env.VIRTUAL_ENV, 'bin');
  const rest = (env.PATH ?? '').split(path.delimiter).filter((entry) => entry !== former);
  return { ...env, VIRTUAL_ENV: venv, PATH: [path.join(venv, 'bin'), ...rest].join(path.delimiter) };
}
