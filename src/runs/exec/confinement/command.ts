// The variables and the confinement of one command of a run.

import { DEFAULT_SANDBOX } from '../../../core/goal/goal.ts';
import type { Env } from '../../../process/which.ts';
import type { ExecContext, PreparedWorktree } from '../../context.ts';
import { variablesFor } from './env.ts';
import { variablesForCopies } from './files.ts';
import { lightConfinement } from './light.ts';
import { strictConfinement } from './strict.ts';
import type { ConfinedTask } from './task.ts';
import { readUserSetup } from './user-setup.ts';

export interface Confined {
  env: Env;
  /** The program and arguments to put before the command. Absent if the command is not confined. */
  confine?: string[];
}

export async function confineCommand(
  context: ExecContext,
  prepared: PreparedWorktree,
  task: ConfinedTask,
): Promise<Confined> {
  const { goal, origin } = context.journal.state.spec;
  context.userSetup ??= readUserSetup(context.repository, origin.folder);
  const [user, { sandbox }] = await Promise.all([context.userSetup, context.confiner()]);
  const env = variablesFor(context, prepared, task, user);
  if (!sandbox) return { env };
  const settings = goal.sandbox ?? (task.needs?.sandboxed ? DEFAULT_SANDBOX : undefined);
  const { env: more, ...confinement } = settings
    ? await strictConfinement(context, prepared, task, user, settings)
    : { ...(await lightConfinement(context, prepared, task, user)), env: {} };
  const pointers = process.platform === 'darwin' ? variablesForCopies(confinement.rules, prepared.env) : {};
  return {
    env: { ...env, ...more, ...pointers, PAWL_HIDDEN_HOME: context.store.home },
    confine: sandbox.prefix(confinement),
  };
}
