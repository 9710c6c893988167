// A task runner's cache key covers only the inputs that a task declares, and no ignored file. So a result from another
// checkout proves nothing about this one.
import fs from 'node:fs';
import path from 'node:path';
import type { Env } from '../../../process/which.ts';
import type { BuildPlace } from './own-folder.ts';

const FOR_CHECKS: Env = {
  TURBO_FORCE: 'true',
  NX_SKIP_NX_CACHE: 'true',
  // A daemon would end with the command, so starting one only costs time.
  NX_DAEMON: 'false',
};
const FOR_AGENTS: Env = { NX_SKIP_REMOTE_CACHE: 'true' };

/** Gives Turborepo and Nx a cache inside the worktree and no remote cache. Turns off the caches of similar tools. */
export function taskRunnersEnv({ worktree }: BuildPlace, isAgent: boolean): Env {
  // Both tools resolve a relative path from their workspace's root. These folders are ones that projects ignore.
  const nx = fs.existsSync(path.join(worktree.root, 'node_modules')) ? 'node_modules/.cache/nx' : '.nx';
  return {
    TURBO_CACHE_DIR: '.turbo/cache',
    // Without a team there is no remote cache. The variables that say so directly conflict with `--cache` or `--no-cache`.
    TURBO_TEAM: '',
    TURBO_TEAMID: '',
    VERCEL_ARTIFACTS_OWNER: undefined,
    NX_CACHE_DIRECTORY: `${nx}/cache`,
    NX_WORKSPACE_DATA_DIRECTORY: `${nx}/workspace-data`,
    NX_NO_CLOUD: 'true',
    // These would lead to the daemon or the project graph of another checkout.
    NX_SOCKET_DIR: undefined,
    NX_DAEMON_SOCKET_DIR: undefined,
    NX_PROJECT_GRAPH_CACHE_DIRECTORY: undefined,
    MOON_CACHE: 'off',
    PANTS_TEST_FORCE: 'true',
    RUSH_BUILD_CACHE_ENABLED: '0',
    WIREIT_CACHE: 'none',
    ...(isAgent ? FOR_AGENTS : FOR_CHECKS),
  };
}
