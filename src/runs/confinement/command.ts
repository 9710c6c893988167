// The variables and the confinement of one command of a run.
import type { Env } from '../../process/which.ts';
import type { Site, Surroundings } from '../context.ts';
import { lightConfinement } from './light.ts';
import { pointersToCopies } from './paths.ts';
import { strictConfinement } from './strict.ts';
import type { Task } from './task.ts';
import { variablesFor } from './variables.ts';

export interface Confined {
  env: Env;
  /** What to put before the command. Absent where it is not confined. */
  confine?: string[];
}

export async function confined(context: Surroundings, site: Site, task: Task): Promise<Confined> {
  const env = variablesFor(context, site, task);
  const { sandbox } = await context.confiner();
  if (!sandbox) return { env };
  const settings = context.journal.state.goal.sandbox;
  const { env: more, ...confinement } = settings
    ? await strictConfinement(context, site, task, settings)
    : { ...(await lightConfinement(context, site, task)), env: {} };
  const pointers = process.platform === 'darwin' ? pointersToCopies(confinement.rules, site.env) : {};
  return {
    env: { ...env, ...more, ...pointers, PAWL_HIDDEN_HOME: context.store.home },
    confine: sandbox.prefix(confinement),
  };
}
