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
  'CARGO_TARGET_DIR',
];

/**
 * Variables that describe the program that started pawl (`npm run`, `uv run`, a test runner). They would mislead a
 * check.
 */
const CALLER_VARIABLES =
  /^(npm_(package_|lifecycle_|command$|config_(local_prefix|workspaces?)$)|INIT_CWD$|OLDPWD$|PROJECT_CWD$|PNPM_SCRIPT_SRC_DIR$|UV_PROJECT(_ENVIRONMENT)?$|NODE_TEST_CONTEXT$|PAWL_(RUN|ROLE|TURN|REPORT|SOCKET|CANDIDATE)$)/;

/**
 * The user's environment, with each search path inside their checkout changed to the same path inside the worktree at
 * `root`.
 */
export function redirectToWorktree(env: Env, checkout: string, root: string): Env {
  const result = Object.fromEntries(
    Object.entries(withoutGitLocation(env)).filter(([name]) => !CALLER_VARIABLES.test(name)),
  );
  const move = (entry: string): string => {
    const real = path.isAbsolute(entry) ? realPath(entry) : entry;
    const inside = [entry, real].find((candidate) => isInside(candidate, checkout));
    return inside === undefined ? entry : path.join(root, path.relative(checkout, inside));
  };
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
