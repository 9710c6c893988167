// Works out the sandbox for one command of a run.

import fs from 'node:fs';
import path from 'node:path';
import type { Needs } from '../agents/adapter.ts';
import { agentOf, CLI_NAMES } from '../agents/registry.ts';
import { homeOf } from '../agents/status.ts';
import { simpleCommands } from '../core/command-line.ts';
import {
  type Access,
  CREDENTIAL_PATHS,
  holdsCredential,
  ordered,
  type PathRule,
  SETTINGS_PATHS,
  withoutCredentials,
  withoutSecrets,
} from '../core/confinement.ts';
import { isInside } from '../core/paths.ts';
import { installationsBehind } from '../process/sandbox/installations.ts';
import { findSandbox } from '../process/sandbox/sandbox.ts';
import type { Env } from '../process/which.ts';
import { readIfThere, realPath } from '../workspace/files.ts';
import { usersVenvs } from '../workspace/packages/python.ts';
import type { Site, Surroundings } from './context.ts';
import { variablesFor } from './variables.ts';

export interface Confined {
  env: Env;
  /** What to put before the command. Absent for a run with no sandbox. */
  confine?: string[];
}

export interface Task {
  kind: 'check' | 'holdout' | 'setup' | 'agent';
  command: string;
  scratch: string;
  /** An agent's. */
  needs?: Needs;
  /** Files and folders that it may read, even where they are hidden. */
  reads?: string[];
}

/** Other programs' temporary files and sockets are here. */
const SHARED_FOLDERS = ['/tmp', '/var/tmp', '/run'];
/** Name resolution, and the programs of NixOS, are under /run too. */
const FROM_RUN = ['/etc/resolv.conf', '/run/systemd/resolve', '/run/current-system', '/run/wrappers'];

export async function confined(context: Surroundings, site: Site, task: Task): Promise<Confined> {
  const { journal, repository } = context;
  const settings = journal.state.goal.sandbox;
  const given = await variablesFor(context, site, task.needs, task.kind === 'setup');
  if (!settings) return { env: given };
  context.sandbox ??= findSandbox(repository.env);
  const { kind, needs, scratch } = task;
  const home = homeOf(site.env);
  // Installs share their downloads. Nothing else is shared, so the agent's cache cannot answer for the proof's.
  const cache = path.join(
    context.folder,
    'tmp',
    `cache-${kind === 'setup' ? kind : path.basename(site.worktree.slot)}`,
  );
  const written = [cache, ...settings.write.map((file) => expanded(file, home)), ...(needs?.state ?? [])];
  for (const folder of written) if (!fs.existsSync(folder)) fs.mkdirSync(folder, { recursive: true });

  const shared = existing([...SHARED_FOLDERS, site.env.TMPDIR ?? []].flat());
  const rules = [
    ...rulesFor('private', shared),
    ...rulesFor('hidden', await hiddenPaths(context, site, kind)),
    ...rulesFor('read', [...neededPaths(context, site), ...(needs?.logins ?? []), ...(task.reads ?? [])]),
    ...rulesFor('write', [site.worktree.root, scratch, ...written]),
    ...rulesFor('read', [...(needs?.settings ?? []), ...settings.read.map((file) => expanded(file, home))]),
    ...rulesFor(
      'hidden',
      settings.hide.map((file) => expanded(file, home)),
    ),
    // A holdout may stand in the user's checkout, and name its files there.
    ...rulesFor('read', kind === 'holdout' ? (journal.state.origin.holdoutPaths ?? []) : []),
  ];
  const words = simpleCommands(task.command).flatMap((command) => command.words);
  const programs = existing((site.env.PATH ?? '').split(path.delimiter))
    .filter((folder) => shared.some((parent) => isInside(folder, parent)))
    .flatMap(installationsBehind);
  const wanted = [home, ...FROM_RUN, ...programs, ...words];
  const confinement = {
    rules: ordered(rules, existing(wanted)),
    network: settings.network || kind === 'agent' || kind === 'setup',
    keychain: kind === 'agent',
  };
  const listed = [...settings.env, ...(journal.state.order?.env ?? [])];
  const kept = (name: string): boolean => listed.includes(name) || (needs?.variables.test(name) ?? false);
  const env = { ...withoutSecrets(given, kept), ...cachesIn(cache), ...gitSettings(home, scratch) };
  if (process.platform === 'darwin') env.TMPDIR = cache;
  return { env, confine: context.sandbox.prefix(confinement) };
}

function expanded(file: string, home: string): string {
  return file.replace(/^~(?=\/|$)/, () => home);
}

function existing(files: readonly string[]): string[] {
  return files.filter((file) => path.isAbsolute(file) && fs.existsSync(file)).map(realPath);
}

function rulesFor(access: Access, files: readonly string[]): PathRule[] {
  return existing(files).map((file) => ({ path: file, access }));
}

async function hiddenPaths({ store, journal }: Surroundings, { env }: Site, kind: Task['kind']): Promise<string[]> {
  const { checkout, gitDir, holdoutPaths = [] } = journal.state.origin;
  const inHome = (file: string): string => path.join(homeOf(env), file);
  const agents = await Promise.all(CLI_NAMES.map(async (name) => (await agentOf(name)).adapter.needs(env)));
  return [
    ...[store.home, checkout, gitDir, ...(path.basename(gitDir) === '.git' ? [path.dirname(gitDir)] : [])],
    ...CREDENTIAL_PATHS.map(inHome),
    ...SETTINGS_PATHS.map(inHome).filter((file) => holdsCredential(readIfThere(file) ?? '')),
    ...agents.flatMap(({ state, settings }) => [...state, ...settings.filter((file) => file.endsWith('.json'))]),
    ...(kind === 'holdout' ? [] : holdoutPaths),
  ];
}

/** What a worktree leans on in the hidden places: git's objects, and the packages of a virtual environment. */
function neededPaths({ journal }: Surroundings, { worktree }: Site): string[] {
  const { gitDir, folder } = journal.state.origin;
  const config = path.join(gitDir, 'config');
  const inGit = ['objects', 'refs', 'reftable', 'packed-refs', 'HEAD', 'info', 'shallow', 'modules', 'lfs'];
  return [
    ...inGit.map((name) => path.join(gitDir, name)),
    ...(holdsCredential(readIfThere(config) ?? '') ? [] : [config]),
    ...[worktree.admin, path.join(worktree.slot, 'venv'), ...usersVenvs(worktree, folder)],
  ];
}

/** The home folder cannot be written, so these caches go elsewhere. XDG_CACHE_HOME stays: browsers are installed there. */
function cachesIn(cache: string): Env {
  const folders = {
    GOCACHE: 'go',
    UV_CACHE_DIR: 'uv',
    YARN_CACHE_FOLDER: 'yarn',
    BUN_INSTALL_CACHE_DIR: 'bun',
    npm_config_cache: 'npm',
    npm_config_store_dir: 'pnpm',
    npm_config_cache_dir: 'pnpm-metadata',
    PIP_CACHE_DIR: 'pip',
  };
  return Object.fromEntries(Object.entries(folders).map(([name, folder]) => [name, path.join(cache, folder)]));
}

/** Git refuses to start if it cannot read its global settings, so it gets them less their credentials. */
function gitSettings(home: string, scratch: string): Env {
  const text = ['.config/git/config', '.gitconfig'].map((name) => readIfThere(path.join(home, name)) ?? '').join('\n');
  if (!holdsCredential(text)) return {};
  fs.writeFileSync(path.join(scratch, 'gitconfig'), withoutCredentials(text));
  return { GIT_CONFIG_GLOBAL: path.join(scratch, 'gitconfig') };
}
