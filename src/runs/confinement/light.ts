// The default confinement. Whatever it does not name is as the user has it.
import fs from 'node:fs';
import path from 'node:path';
import { CLI_NAMES } from '../../agents/registry.ts';
import { homeOf } from '../../agents/status.ts';
import {
  dockerWithoutLogins,
  GIT_SETTINGS,
  JVM_SETTINGS,
  REGISTRY_LOGINS,
  REGISTRY_SETTINGS,
  RUNTIME_PATHS,
  SSH_SETTINGS,
  STARTUP_PATHS,
} from '../../core/confinement/credentials.ts';
import { type Confinement, ordered } from '../../core/confinement/rules.ts';
import { listedNames } from '../../core/confinement/terms.ts';
import { which } from '../../process/which.ts';
import { foldersDownTo } from '../../workspace/packages/plan.ts';
import { foldersOfRepository } from '../../workspace/remote.ts';
import type { Site, Surroundings } from '../context.ts';
import {
  borrowedFromStore,
  cleanedSettings,
  exposedPaths,
  hiddenPaths,
  inHome,
  needsOfClis,
  rulesFor,
} from './paths.ts';
import type { Task } from './task.ts';

const JVM_BUILD_FILES = ['pom.xml', 'build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'];

export async function lightConfinement(context: Surroundings, site: Site, task: Task): Promise<Confinement> {
  const { repository, journal } = context;
  const { origin } = journal.state;
  const { env, worktree } = site;
  const { kind, scratch } = task;
  context.usersFolders ??= await foldersOfRepository(repository);
  const listed = listedNames(journal.state);
  const wrapped = task.wraps
    ? await needsOfClis(
        env,
        CLI_NAMES.filter((name) => which(name, env)),
      )
    : [];
  const needs = [...(task.needs ? [task.needs] : []), ...wrapped];
  const settings = [...GIT_SETTINGS, ...closedRegistrySettings(context, task)];
  const docker = path.join(env.DOCKER_CONFIG ?? path.join(homeOf(env), '.docker'), 'config.json');
  const rules = [
    ...rulesFor('read', [...context.usersFolders, ...inHome(STARTUP_PATHS, env)]),
    ...rulesFor('hidden', [
      ...(await hiddenPaths(context, site, task)),
      ...(kind === 'holdout' ? [] : origin.hidden.map((file) => path.join(repository.checkout, file))),
      ...keyringSockets(site, listed),
    ]),
    ...cleanedSettings([...inHome(settings, env), path.join(repository.gitDir, 'config')], scratch),
    ...cleanedSettings([docker], scratch, dockerWithoutLogins),
    ...rulesFor('read', [
      ...borrowedFromStore(site),
      ...(task.reads ?? []),
      ...(kind === 'setup' ? inHome(REGISTRY_LOGINS, env) : []),
      ...(listed.includes('SSH_AUTH_SOCK') ? inHome(SSH_SETTINGS, env) : []),
    ]),
    // A CLI renews its login by writing it.
    ...rulesFor(
      'write',
      needs.flatMap(({ state, logins }) => [...state, ...logins]),
    ),
    ...rulesFor(
      'read',
      needs.flatMap((each) => each.settings),
    ),
    ...rulesFor('write', [worktree.root, path.join(worktree.slot, 'venv'), scratch, ...exposedPaths(context, site)]),
  ];
  return { strict: false, rules: ordered(rules, []), network: true, keychain: kind === 'agent' };
}

/** The package managers' settings whose logins this command does not get. */
function closedRegistrySettings({ repository, journal }: Surroundings, { kind }: Task): readonly string[] {
  if (kind === 'setup') return [];
  const buildsOnJvm = foldersDownTo(journal.state.origin.folder).some((folder) =>
    JVM_BUILD_FILES.some((name) => fs.existsSync(path.join(repository.checkout, folder, name))),
  );
  return REGISTRY_SETTINGS.filter((name) => !(buildsOnJvm && JVM_SETTINGS.includes(name)));
}

function keyringSockets({ env }: Site, listed: readonly string[]): string[] {
  const folder = env.XDG_RUNTIME_DIR;
  const names = [...RUNTIME_PATHS, ...(listed.includes('DBUS_SESSION_BUS_ADDRESS') ? [] : ['bus'])];
  return folder ? names.map((name) => path.join(folder, name)) : [];
}
