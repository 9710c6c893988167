// Build folders that Cargo's configuration files name.
import fs from 'node:fs';
import path from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { userHome } from '../../../agents/shared/login-status.ts';
import { isInside } from '../../../core/shared/paths.ts';
import { type Env, which } from '../../../process/which.ts';
import { filesIn, readSettings } from '../confinement/files.ts';
import { type BuildPlace, ownFolder } from './own-folder.ts';

/** Each key under `[build]`, with the variables that override it. pawl sets the first. */
const KEYS = {
  'target-dir': ['CARGO_TARGET_DIR', 'CARGO_BUILD_TARGET_DIR'],
  'build-dir': ['CARGO_BUILD_BUILD_DIR'],
} as const;
/** How far below the root pawl looks for a workspace with its own configuration. */
const DEPTH = 2;

interface Config {
  file: string;
  build: Record<string, unknown>;
}

/** Overrides only a folder outside the worktree. Scripts may rely on one that is inside, such as `target`. */
export function cargoEnv(env: Env, { worktree, folder }: BuildPlace): Env {
  const { root } = worktree;
  const workspaces = [path.join(root, folder), ...(which('cargo', env) ? configuredFolders(root, DEPTH) : [])];
  const configs = workspaces.map((workspace) => ({ workspace, list: configsFor(workspace, env) }));
  const result: Env = {};
  for (const [key, variables] of Object.entries(KEYS)) {
    if (variables.some((name) => env[name])) continue;
    const isShared = configs.some(({ workspace, list }) => leadsOut(key, list, workspace, root));
    if (isShared) result[variables[0]] = ownFolder(worktree, 'cargo');
  }
  return result;
}

function leadsOut(key: string, configs: readonly Config[], workspace: string, root: string): boolean {
  const config = configs.find(({ build }) => typeof build[key] === 'string');
  if (!config) return false;
  const value = String(config.build[key]).replace('{workspace-root}', () => workspace);
  // A relative path starts at the parent of the folder that holds the file.
  return value.includes('{cargo-cache-home}') || !isInside(path.resolve(config.file, '../..', value), root);
}

/** The configuration that applies in `workspace`, with the highest priority first. */
function configsFor(workspace: string, env: Env): Config[] {
  const folders = ancestorsOf(workspace).map((folder) => path.join(folder, '.cargo'));
  folders.push(env.CARGO_HOME || path.join(userHome(env), '.cargo'));
  return folders
    .flatMap((folder) => ['config', 'config.toml'].map((name) => path.join(folder, name)).find(fs.existsSync) ?? [])
    .flatMap((file) => readConfig(file, new Set()));
}

function ancestorsOf(folder: string): string[] {
  return path.dirname(folder) === folder ? [folder] : [folder, ...ancestorsOf(path.dirname(folder))];
}

/** A file and those that it includes. A broken file counts as empty, because Cargo itself reports it. */
function readConfig(file: string, seen: Set<string>): Config[] {
  if (seen.has(file)) return [];
  seen.add(file);
  try {
    const { build = {}, include = [] } = parseToml(readSettings(file)) as {
      build?: Config['build'];
      include?: (string | { path: string })[];
    };
    const included = include.map((entry) => path.resolve(file, '..', typeof entry === 'string' ? entry : entry.path));
    return [{ file, build }, ...included.reverse().flatMap((other) => readConfig(other, seen))];
  } catch {
    return [];
  }
}

/** The folders that have a `.cargo` folder. */
function configuredFolders(folder: string, depth: number): string[] {
  const own = fs.existsSync(path.join(folder, '.cargo')) ? [folder] : [];
  if (depth === 0) return own;
  const below = filesIn(folder).filter((file) => !/^(\.|node_modules$)/.test(path.basename(file)));
  return [...own, ...below.flatMap((file) => configuredFolders(file, depth - 1))];
}
