// Where package managers and Go keep their caches for the user.
import fs from 'node:fs';
import path from 'node:path';
import { parseJsonc } from '../../../agents/shared/jsonc.ts';
import { userHome } from '../../../agents/shared/login-status.ts';
import { runProgram } from '../../../process/program.ts';
import { type Env, which } from '../../../process/which.ts';
import type { Repository } from '../../../workspace/git/repository.ts';

const GO_TIMEOUT_MS = 10_000;
const MAC = process.platform === 'darwin';

export interface GoFolders {
  builds: string;
  modules: string;
  /** The first folder of GOPATH. */
  workspace: string;
}

/** Undefined without a working Go. Go is asked, because `go env -w` may have moved the folders. */
export async function findGoFolders({ checkout, env }: Repository): Promise<GoFolders | undefined> {
  const program = which('go', env);
  if (!program) return undefined;
  const { stdout } = await runProgram({
    program,
    args: ['env', '-json', 'GOCACHE', 'GOMODCACHE', 'GOPATH'],
    cwd: checkout,
    // Otherwise Go may download the version that the project names.
    env: { ...env, GOTOOLCHAIN: 'local' },
    timeoutMs: GO_TIMEOUT_MS,
  });
  const { GOCACHE, GOMODCACHE, GOPATH } = Object(parseJsonc(stdout.toString()));
  if (!GOCACHE || !GOMODCACHE || !GOPATH) return undefined;
  return { builds: GOCACHE, modules: GOMODCACHE, workspace: GOPATH.split(path.delimiter)[0] };
}

function xdgCache(env: Env): string {
  return env.XDG_CACHE_HOME || path.join(userHome(env), '.cache');
}

function systemCache(env: Env): string {
  return MAC ? path.join(userHome(env), 'Library/Caches') : xdgCache(env);
}

export function corepackHome(env: Env): string {
  return env.COREPACK_HOME || path.join(xdgCache(env), 'node/corepack');
}

/** The folder that all projects share in Yarn 2 and later. */
export function yarnFolder(env: Env): string {
  const usual = env.XDG_DATA_HOME ? [env.XDG_DATA_HOME, 'yarn'] : [userHome(env), '.yarn'];
  return env.YARN_GLOBAL_FOLDER || path.join(...usual, 'berry');
}

export function pnpmHome(env: Env): string {
  const data = env.XDG_DATA_HOME || path.join(userHome(env), MAC ? 'Library' : '.local/share');
  return env.PNPM_HOME || path.join(data, 'pnpm');
}

/** By the program that uses them. No folder from which a shell starts programs is among them. */
function cachesByProgram(env: Env): Record<string, string[]> {
  const home = userHome(env);
  return {
    npm: [env.npm_config_cache || env.NPM_CONFIG_CACHE || path.join(home, '.npm')],
    corepack: [corepackHome(env)],
    yarn: [yarnFolder(env), env.YARN_CACHE_FOLDER || path.join(systemCache(env), MAC ? 'Yarn' : 'yarn')],
    pnpm: [path.join(pnpmHome(env), 'store'), path.join(systemCache(env), 'pnpm')],
    bun: [env.BUN_INSTALL_CACHE_DIR || path.join(home, '.bun/install/cache')],
    uv: [env.UV_CACHE_DIR || path.join(xdgCache(env), 'uv')],
    pip: [env.PIP_CACHE_DIR || path.join(systemCache(env), 'pip')],
  };
}

/** The caches of the installed tools. Those that are missing are created, because a sandbox can show only what exists. */
export async function usersCaches(repository: Repository): Promise<string[]> {
  const { env } = repository;
  const go = await findGoFolders(repository);
  const installed = Object.entries(cachesByProgram(env)).filter(([program]) => which(program, env));
  const folders = [
    ...installed.flatMap(([, caches]) => caches),
    ...(go ? [go.builds, go.modules, path.join(go.workspace, 'pkg/sumdb')] : []),
  ];
  return folders.filter((folder) => path.isAbsolute(folder) && tryToCreate(folder));
}

function tryToCreate(folder: string): boolean {
  try {
    fs.mkdirSync(folder, { recursive: true });
    return true;
  } catch {
    // The user cannot write there either.
    return false;
  }
}
