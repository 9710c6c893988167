// The variables and the confinement of one command of a run.

import { DEFAULT_SANDBOX } from '../../../core/goal/goal.ts';
import type { Env } from '../../../process/which.ts';
import { trustWorktree } from '../../../workspace/direnv.ts';
import { buildsFolder } from '../../../workspace/worktrees/pool.ts';
import type { ExecContext, PreparedWorktree } from '../../context.ts';
import { withOwnBuilds } from '../builds/index.ts';
import { variablesFor } from './env.ts';
import { rulesFor, variablesForCopies } from './files.ts';
import { lightConfinement } from './light.ts';
import { strictConfinement } from './strict.ts';
import type { ConfinedTask } from './task.ts';
import { readUserSetup } from './user-setup.ts';

export interface Confined {
  env: Env;
  /** The program and arguments to put before the command. Absent if the command is not confined. */
  confine?: string[];
}

export interface ConfinedCommand extends Confined {
  /** The folders outside the worktree in which the command's tools keep caches and build results. */
  toolFolders: string[];
}

export async function confineCommand(
  context: ExecContext,
  prepared: PreparedWorktree,
  task: ConfinedTask,
): Promise<ConfinedCommand> {
  const { goal, origin, assignment } = context.journal.state.spec;
  context.userSetup ??= readUserSetup(context.repository, origin.folder);
  const [user, { sandbox }] = await Promise.all([context.userSetup, context.confiner()]);
  const direnv =
    user.allowsEnvrc && !assignment?.foreign && trustWorktree(prepared.worktree.root, task.scratch, prepared.env);
  const env = { ...variablesFor(context, prepared, task, user), ...direnv };
  const command = { worktree: prepared.worktree, isAgent: task.kind === 'agent' };
  const builds = buildsFolder(prepared.worktree.slot);
  if (!sandbox) return { env: withOwnBuilds(env, context, command), toolFolders: [builds] };
  const settings = goal.sandbox ?? (task.needs?.sandboxed ? DEFAULT_SANDBOX : undefined);
  const {
    env: more,
    toolFolders,
    ...confinement
  } = settings
    ? await strictConfinement(context, prepared, task, user, settings)
    : { ...(await lightConfinement(context, prepared, task, user)), env: {}, toolFolders: [] };
  const pointers = process.platform === 'darwin' ? variablesForCopies(confinement.rules, prepared.env) : {};
  const own = withOwnBuilds({ ...env, ...more }, context, { ...command, policy: confinement });
  // That folder exists only once a tool needs it.
  const rules = [...confinement.rules, ...rulesFor('write', [builds])];
  return {
    env: { ...own, ...pointers, PAWL_HIDDEN_HOME: context.store.home },
    confine: sandbox.prefix({ ...confinement, rules }),
    toolFolders: [...toolFolders, builds],
  };
}
