// Build folders that variables name. Tools judge what is in such a folder by file times, so one checkout would run
// what another has built.
import fs from 'node:fs';
import path from 'node:path';
import { userHome } from '../../../agents/shared/login-status.ts';
import { isInside } from '../../../core/shared/paths.ts';
import type { Env } from '../../../process/which.ts';
import { matchInWorktree } from '../../../workspace/environment.ts';
import { realPath } from '../../../workspace/files.ts';
import { digitsFor } from '../../../workspace/worktrees/pool-path.ts';
import type { Worktree } from '../../../workspace/worktrees/worktree.ts';
import { expandHome, readSettings } from '../confinement/files.ts';
import { type BuildPlace, ownFolder } from './own-folder.ts';

const KNOWN_NAMES = new Set([
  'CARGO_TARGET_DIR',
  'CARGO_BUILD_TARGET_DIR',
  'CARGO_BUILD_BUILD_DIR',
  'DUNE_BUILD_DIR',
  'KBUILD_OUTPUT',
  'MAKEOBJDIR',
  'MAKEOBJDIRPREFIX',
  'MILL_OUTPUT_DIR',
  'MIX_BUILD_PATH',
  'MIX_BUILD_ROOT',
  'OBJROOT',
  'SWIFTPM_BUILD_DIR',
  'SYMROOT',
  'TASK_TEMP_DIR',
  'TOX_WORK_DIR',
  'ZIG_LOCAL_CACHE_DIR',
]);
/** RUST_TARGET_PATH is where rustc looks for descriptions of platforms. */
const LIKELY_NAME =
  /^(?!RUST_TARGET_PATH$)(\w+_)?(BUILD|TARGET|OUT|OUTPUT|OBJ|DIST)_?(DIR|DIRECTORY|FOLDER|PATH|ROOT)$/;

/** New values for the variables that name a build folder outside the worktree. */
export function movedBuildFolders(env: Env, place: BuildPlace): Env {
  const { worktree } = place;
  const moved: Env = {};
  for (const [name, value] of Object.entries(env)) {
    const isKnown = KNOWN_NAMES.has(name);
    if (!value || !(isKnown || isGuessed(name, place.listed))) continue;
    const folder = path.resolve(worktree.root, place.folder, ...expandHome([value], env));
    if (isInside(folder, worktree.root)) continue;
    const matching = matchInWorktree(folder, worktree.repository.checkout, worktree.root);
    if (!isKnown && !mayHoldOurBuild(folder, worktree.repository.checkout, env)) continue;
    const own = matching ?? substituteFor(worktree, folder);
    moved[name] = value.endsWith(path.sep) ? own + path.sep : own;
  }
  return moved;
}

/** A variable that is moved only because of its name, and the user's folder that it names. */
export interface GuessedFolder {
  name: string;
  folder: string;
}

/** The moved variables that may name something that the checks only read. `--env` would keep them. */
export function guessedBuildFolders(env: Env, checkout: string, listed: readonly string[]): GuessedFolder[] {
  return Object.entries(env).flatMap(([name, value]) => {
    if (!value || !isGuessed(name, listed)) return [];
    const [named = ''] = expandHome([value], env);
    const folder = path.resolve(named);
    if (!path.isAbsolute(named) || !fs.existsSync(folder) || isInside(realPath(folder), checkout)) return [];
    // With CMake's cache, the folder is known to hold a build of this project.
    const isGuess = mayHoldOurBuild(folder, checkout, env) && !fs.existsSync(path.join(folder, 'CMakeCache.txt'));
    return isGuess ? [{ name, folder }] : [];
  });
}

/** The worktree's own folder in place of the user's `folder`. */
export function substituteFor(worktree: Worktree, folder: string): string {
  return ownFolder(worktree, digitsFor(folder));
}

function isGuessed(name: string, listed: readonly string[]): boolean {
  return !KNOWN_NAMES.has(name) && LIKELY_NAME.test(name) && !listed.includes(name);
}

/** False for the path of a URL, for a file, for a folder with the user's work, and for the build of a dependency. */
function mayHoldOurBuild(folder: string, checkout: string, env: Env): boolean {
  const [, top = ''] = folder.split(path.sep);
  if (!fs.existsSync(path.join(path.sep, top))) return false;
  const isFile = fs.existsSync(folder) ? !fs.statSync(folder).isDirectory() : path.extname(folder) !== '';
  if (isFile || [checkout, userHome(env)].some((work) => isInside(work, folder))) return false;
  const sources = /^CMAKE_HOME_DIRECTORY:INTERNAL=(.*)$/m.exec(readSettings(path.join(folder, 'CMakeCache.txt')))?.[1];
  return sources === undefined || isInside(realPath(sources), checkout);
}
