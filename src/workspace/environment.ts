import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../core/shared/paths.ts';
import type { Env } from '../process/which.ts';
import { realPath } from './files.ts';
import { withoutGitLocation } from './git/git.ts';
import { namesToolchain } from './toolchains.ts';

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
  'VIRTUAL_ENV',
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

/** A variable that names a file or folder of the checkout. */
export interface PathVariable {
  name: string;
  /** Relative to the checkout. */
  file: string;
}

/**
 * The user's environment, with paths inside their checkout changed to the same paths inside the worktree at `root`.
 * That applies to every entry of a search path, and to any other variable that names one of the project's files or
 * folders, even one that the check has yet to build. The `kept` variables may name what only the checkout has.
 */
export function redirectToWorktree(env: Env, checkout: string, root: string, kept: readonly string[] = []): Env {
  const result = inheritedVariables(env);
  const move = (name: string, entry: string): string => {
    const match = matchInWorktree(entry, checkout, root);
    if (!match || SEARCH_PATHS.includes(name)) return match ?? entry;
    if (isHidden(path.relative(root, match))) return entry;
    if (!fs.existsSync(match) && staysIfMissing(name, entry, checkout, kept)) return entry;
    return entry.endsWith(path.sep) ? match + path.sep : match;
  };
  for (const [name, value = ''] of Object.entries(result)) {
    if (!holdsPaths(name, value)) continue;
    const entries = value.split(path.delimiter).map((entry) => move(name, entry));
    result[name] = entries.join(path.delimiter);
  }
  return result;
}

/** The variables, other than search paths, that lead into a worktree even if it lacks what they name in the checkout. */
export function redirectedVariables(env: Env, checkout: string, kept: readonly string[]): PathVariable[] {
  return Object.entries(inheritedVariables(env)).flatMap(([name, value = '']) => {
    if (!holdsPaths(name, value) || SEARCH_PATHS.includes(name)) return [];
    return value
      .split(path.delimiter)
      .filter((entry) => fs.existsSync(entry) && !staysIfMissing(name, entry, checkout, kept))
      .flatMap((entry) => matchInWorktree(entry, checkout, '.') ?? [])
      .filter((file) => !isHidden(file))
      .map((file) => ({ name, file }));
  });
}

function inheritedVariables(env: Env): Env {
  return Object.fromEntries(Object.entries(withoutGitLocation(env)).filter(([name]) => !CALLER_VARIABLES.test(name)));
}

function holdsPaths(name: string, value: string): boolean {
  return SEARCH_PATHS.includes(name) || (path.isAbsolute(value) && !NEVER_MOVED.test(name));
}

/** A hidden folder such as `.cargo` or `.claude` has downloads and logins that only the checkout holds. */
function isHidden(file: string): boolean {
  return file.split(path.sep).some((name) => name.startsWith('.'));
}

function staysIfMissing(name: string, file: string, checkout: string, kept: readonly string[]): boolean {
  return (kept.includes(name) && fs.existsSync(file)) || namesToolchain(name, file, checkout);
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
