// What confinement must know of the user's repository and home. It is read once for a run.
import fs from 'node:fs';
import path from 'node:path';
import { userHome } from '../../../agents/shared/login-status.ts';
import { JVM_SETTINGS, REGISTRY_SETTINGS, variablesNamedIn } from '../../../core/security/credentials.ts';
import { hasAllowedEnvrc } from '../../../workspace/direnv.ts';
import { gitIn } from '../../../workspace/git/git.ts';
import type { Repository } from '../../../workspace/git/repository.ts';
import { folderAndParents } from '../../../workspace/packages/projects.ts';
import { ignoredSecretFiles } from '../../../workspace/secrets/known.ts';
import { filesIn, inHome, readSettings } from './files.ts';

export interface UserSetup {
  /**
   * The folders with the user's work on this repository: its checkouts, its superproject, and remotes that are local
   * paths.
   */
  folders: string[];
  /** The user's git configuration files, with the files that those include. */
  gitSettings: string[];
  /** The ignored secret files of the checkout. */
  secretFiles: string[];
  /** The variables that the settings of the user's package managers refer to. */
  registryNames: string[];
  /** The variables that Maven's or Gradle's settings refer to. Absent unless the project builds with one of the two. */
  jvmNames?: string[];
  /** direnv may run the checkout's `.envrc`. */
  allowsEnvrc: boolean;
}

/** `folder` is where the checks run. Settings are read from the user's own files, so a change cannot ask for a variable. */
export async function readUserSetup(repository: Repository, folder: string): Promise<UserSetup> {
  const { checkout, gitDir, env } = repository;
  const git = gitIn(checkout, env);
  const hasCheckout = fs.existsSync(path.join(checkout, '.git'));
  const jvmFiles = inHome(JVM_SETTINGS, env);
  const usesJvm = jvmFiles.some(fs.existsSync) || Object.keys(env).some((name) => name.startsWith('ORG_GRADLE_'));
  const [fields, secretFiles, jvmBuilds, allowsEnvrc] = await Promise.all([
    repository.git.list(['config', '-z', '--list', '--show-origin']),
    hasCheckout ? ignoredSecretFiles(git, checkout) : [],
    hasCheckout && usesJvm ? git.list(['ls-files', '-z', '--', '*pom.xml', '*.gradle', '*.gradle.kts']) : [],
    hasAllowedEnvrc(checkout, folder, env),
  ]);
  const remotes = fields.flatMap(
    (field) => /^remote\..*\.(?:push)?url\n(?:file:\/\/)?([^:]*)$/s.exec(field)?.[1] ?? [],
  );
  // The fields alternate between a setting's origin and the setting itself.
  const origins = fields.filter((_, at) => at % 2 === 0);
  const settingsFiles = origins.flatMap((origin) => /^file:(\/.*)/s.exec(origin)?.[1] ?? []);
  const linked = filesIn(path.join(gitDir, 'worktrees')).map((admin) =>
    path.resolve(admin, readSettings(path.join(admin, 'gitdir')).trim(), '..'),
  );
  const registryFiles = [userHome(env), ...folderAndParents(folder).map((each) => path.join(checkout, each))].flatMap(
    (parent) => REGISTRY_SETTINGS.map((name) => path.join(parent, name)),
  );
  const namedIn = (files: string[]): string[] => files.flatMap((file) => variablesNamedIn(readSettings(file)));
  return {
    folders: [
      checkout,
      gitDir,
      // The main checkout, which for a submodule is that of its superproject.
      ...(/^(.+?)\/\.git(\/|$)/.exec(gitDir)?.slice(1, 2) ?? []),
      ...linked,
      ...remotes.map((address) => path.resolve(checkout, address)),
    ],
    gitSettings: [...new Set(settingsFiles)],
    secretFiles: secretFiles.map((file) => path.join(checkout, file)),
    registryNames: namedIn([...registryFiles, ...inHome(['.npmrc'], env)]),
    jvmNames: jvmBuilds.length > 0 ? namedIn(jvmFiles) : undefined,
    allowsEnvrc,
  };
}
