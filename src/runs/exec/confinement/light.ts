// The default confinement. A command has the user's normal access to every path that no rule names.
import path from 'node:path';
import {
  withoutCredentials,
  withoutDockerLogins,
  withoutExportedSecrets,
  withoutSecretLines,
} from '../../../core/security/clean-settings.ts';
import { listedNames } from '../../../core/security/confinement-options.ts';
import {
  JVM_SETTINGS,
  REGISTRY_LOGINS,
  REGISTRY_SETTINGS,
  RUNTIME_PATHS,
  SHELL_FILES,
  SHELL_FOLDERS,
  SSH_SETTINGS,
  STARTUP_FOLDERS,
} from '../../../core/security/credentials.ts';
import { type ConfinementPolicy, orderRules } from '../../../core/security/path-rules.ts';
import { pythonFolder } from '../../../workspace/packages/python-record.ts';
import { listSiblings } from '../../../workspace/worktrees/siblings.ts';
import type { ExecContext, PreparedWorktree } from '../../context.ts';
import { cleanedFiles, filesIn, inHome, rulesFor } from './files.ts';
import { exposedPaths, hiddenPaths, renewedLogins, sharedGitPaths } from './paths.ts';
import type { ConfinedTask } from './task.ts';
import type { UserSetup } from './user-setup.ts';

export async function lightConfinement(
  context: ExecContext,
  prepared: PreparedWorktree,
  task: ConfinedTask,
  user: UserSetup,
): Promise<ConfinementPolicy> {
  const { repository, journal } = context;
  const { env, worktree } = prepared;
  const { kind, scratch, needs } = task;
  const listed = listedNames(journal.state.spec);
  const holdouts = journal.state.spec.origin.hidden.map((file) => path.join(repository.checkout, file));
  const shellFolders = inHome(SHELL_FOLDERS, env);
  const shellFiles = [...inHome(SHELL_FILES, env), ...shellFolders.flatMap(filesIn)];
  const rules = [
    ...rulesFor('read', [
      ...shellFiles,
      ...shellFolders,
      ...inHome(['.env', '.gitconfig', ...STARTUP_FOLDERS], env),
      ...user.gitSettings,
    ]),
    ...rulesFor('hidden', [
      ...(await hiddenPaths(context, prepared, task)),
      ...(kind === 'holdout' ? [] : holdouts),
      // Secret files are hidden only from agents. Set-up and checks are the user's own commands, and may need such a
      // file.
      ...(kind === 'agent' ? user.secretFiles : []),
      ...keyringSockets(prepared, listed),
    ]),
    ...cleanedFiles(
      [...user.gitSettings, ...inHome(withheldRegistrySettings(user, task), env)],
      scratch,
      withoutCredentials,
    ),
    ...cleanedFiles(inHome(['.docker/config.json'], env), scratch, withoutDockerLogins),
    ...cleanedFiles(shellFiles, scratch, withoutExportedSecrets),
    ...cleanedFiles(inHome(['.env'], env), scratch, withoutSecretLines),
    ...rulesFor('read', [
      ...sharedGitPaths(prepared),
      ...(needs?.logins ?? []),
      ...(task.reads ?? []),
      ...(kind === 'setup' ? inHome(REGISTRY_LOGINS, env) : []),
      ...(listed.includes('SSH_AUTH_SOCK') ? inHome(SSH_SETTINGS, env) : []),
    ]),
    ...rulesFor('write', [
      ...(needs?.state ?? []),
      ...renewedLogins(task, env),
      worktree.root,
      ...listSiblings(worktree),
      pythonFolder(worktree),
      scratch,
    ]),
    ...rulesFor('read', [...(needs?.settings ?? []), ...exposedPaths(context, prepared), ...user.folders]),
  ];
  return { strict: false, rules: orderRules(rules, []), network: true, keychain: kind === 'agent' };
}

/** The package managers' settings whose logins this command does not get. */
function withheldRegistrySettings({ jvmNames }: UserSetup, { kind }: ConfinedTask): readonly string[] {
  return kind === 'setup' ? [] : REGISTRY_SETTINGS.filter((name) => !(jvmNames && JVM_SETTINGS.includes(name)));
}

function keyringSockets({ env }: PreparedWorktree, listed: readonly string[]): string[] {
  const folder = env.XDG_RUNTIME_DIR;
  const names = [...RUNTIME_PATHS, ...(listed.includes('DBUS_SESSION_BUS_ADDRESS') ? [] : ['bus'])];
  return folder ? names.map((name) => path.join(folder, name)) : [];
}
