// The confinement of `--sandbox`. Every path that no rule names is read-only.

import fs from 'node:fs';
import path from 'node:path';
import { userHome } from '../../../agents/shared/login-status.ts';
import type { Goal } from '../../../core/goal/goal.ts';
import { withoutCredentials } from '../../../core/security/clean-settings.ts';
import { holdsCredential, REGISTRY_SETTINGS } from '../../../core/security/credentials.ts';
import { type ConfinementPolicy, orderRules } from '../../../core/security/path-rules.ts';
import { isInside } from '../../../core/shared/paths.ts';
import { allCommands } from '../../../core/shared/shell.ts';
import { findInstallations } from '../../../process/sandbox/installations.ts';
import { shortTempFolder } from '../../../process/sandbox/short-temp.ts';
import type { Env } from '../../../process/which.ts';
import { checkoutGitDir } from '../../../workspace/git/repository.ts';
import { usersVenvs } from '../../../workspace/packages/python.ts';
import { pythonFolder } from '../../../workspace/packages/python-record.ts';
import { listSiblings } from '../../../workspace/worktrees/siblings.ts';
import type { ExecContext, PreparedWorktree } from '../../context.ts';
import { type Downloads, downloadsOf } from './downloads.ts';
import { cleanedFiles, existingPaths, expandHome, inHome, readSettings, rulesFor } from './files.ts';
import { exposedPaths, hiddenPaths, renewedLogins, sharedGitPaths } from './paths.ts';
import type { ConfinedTask } from './task.ts';
import type { UserSetup } from './user-setup.ts';

/** Other programs' temporary files and sockets are here. */
const SHARED_FOLDERS = ['/tmp', '/var/tmp', '/run'];
/** Name resolution, and the programs of NixOS, are under /run too. */
const FROM_RUN = ['/etc/resolv.conf', '/run/systemd/resolve', '/run/current-system', '/run/wrappers'];

export async function strictConfinement(
  context: ExecContext,
  prepared: PreparedWorktree,
  task: ConfinedTask,
  user: UserSetup,
  settings: NonNullable<Goal['sandbox']>,
): Promise<ConfinementPolicy & { env: Env; toolFolders: string[] }> {
  const { checkout, gitDir } = context.repository;
  const { env, worktree } = prepared;
  const { kind, needs, scratch } = task;
  // Installs share one download cache. Other commands get one for each worktree, so that the agent cannot plant results
  // in a cache that the proof reads.
  const cache = path.join(context.folder, 'tmp', `cache-${kind === 'setup' ? kind : path.basename(worktree.slot)}`);
  const toolFolders = [cache, ...expandHome(settings.write, env)];
  const written = [...toolFolders, ...(needs?.state ?? [])];
  for (const folder of written) if (!fs.existsSync(folder)) fs.mkdirSync(folder, { recursive: true });

  const downloads = await downloadsOf(worktree);
  const shared = existingPaths([...SHARED_FOLDERS, env.TMPDIR ?? []].flat());
  const rules = [
    ...rulesFor('private', shared),
    ...rulesFor('hidden', [
      ...(await hiddenPaths(context, prepared, task)),
      checkout,
      gitDir,
      ...(path.basename(gitDir) === '.git' ? [path.dirname(gitDir)] : []),
      ...inHome(['.docker/'], env),
      ...inHome(REGISTRY_SETTINGS, env).filter((file) => holdsCredential(readSettings(file))),
    ]),
    // Git refuses to start if it cannot read its settings.
    ...cleanedFiles(
      user.gitSettings.filter((file) => !isInside(file, gitDir)),
      scratch,
      withoutCredentials,
    ),
    ...rulesFor('read', [...neededPaths(context, prepared), ...(needs?.logins ?? []), ...(task.reads ?? [])]),
    ...rulesFor('write', [
      worktree.root,
      ...listSiblings(worktree),
      pythonFolder(worktree),
      scratch,
      ...written,
      ...renewedLogins(task, env),
    ]),
    ...rulesFor('read', [
      ...(needs?.settings ?? []),
      ...expandHome(settings.read, env),
      ...exposedPaths(context, prepared),
    ]),
    ...rulesFor('hidden', expandHome(settings.hide, env)),
    // A holdout may be stored in the user's checkout, and refer to its files there.
    ...rulesFor('read', kind === 'holdout' ? (context.journal.state.spec.origin.holdoutPaths ?? []) : []),
  ];
  const words = allCommands(task.command).flatMap((command) => command.words);
  const programs = existingPaths((env.PATH ?? '').split(path.delimiter))
    .filter((folder) => shared.some((parent) => isInside(folder, parent)))
    .flatMap(findInstallations);
  return {
    strict: true,
    rules: orderRules(rules, existingPaths([userHome(env), ...FROM_RUN, ...programs, ...words, ...downloads.sources])),
    network: settings.network || kind === 'agent' || kind === 'setup',
    keychain: kind === 'agent',
    toolFolders,
    env: {
      ...cachesIn(cache, downloads),
      ...downloads.env,
      ...(process.platform === 'darwin' && temporaryIn(shortTempFolder(scratch))),
    },
  };
}

/**
 * The paths in hidden folders that a worktree needs: git's objects, the data of git's filters, and a Python virtual
 * environment's packages.
 */
function neededPaths({ repository }: ExecContext, prepared: PreparedWorktree): string[] {
  const { worktree } = prepared;
  return [
    ...['objects', 'modules', 'lfs'].map((name) => path.join(repository.gitDir, name)),
    ...(repository.locked ? [] : [path.join(checkoutGitDir(repository), 'git-crypt')]),
    ...sharedGitPaths(prepared),
    ...usersVenvs(worktree),
  ];
}

/** Sockets can be reached only in this folder. Chrome and sbt make theirs where the last two variables say. */
function temporaryIn(folder: string): Env {
  return { TMPDIR: folder, MAC_CHROMIUM_TMPDIR: folder, XDG_RUNTIME_DIR: folder };
}

/** The home folder cannot be written, so these caches go elsewhere. XDG_CACHE_HOME stays: browsers are installed there. */
function cachesIn(cache: string, { hasYarnSettings }: Downloads): Env {
  const folders = {
    GOCACHE: 'go',
    UV_CACHE_DIR: 'uv',
    // For Yarn 1. In later versions, this would replace a cache that the project keeps in its own folder.
    ...(!hasYarnSettings && { YARN_CACHE_FOLDER: 'yarn' }),
    BUN_INSTALL_CACHE_DIR: 'bun',
    npm_config_cache: 'npm',
    npm_config_store_dir: 'pnpm',
    npm_config_cache_dir: 'pnpm-metadata',
    PIP_CACHE_DIR: 'pip',
  };
  return Object.fromEntries(Object.entries(folders).map(([name, folder]) => [name, path.join(cache, folder)]));
}
