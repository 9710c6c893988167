// The keys of a goal whose work is made outside pawl.

import type { Layer } from '../../config/goal/schema.ts';
import { GUARDED_PATHS } from '../../core/goal/scope.ts';
import { NO_BUILDER } from '../../core/journal/outside-work.ts';
import { InputError } from '../../core/shared/errors.ts';
import type { PreparedRun } from '../lifecycle/prepare-run.ts';

/** Leaves out what only a builder of pawl's would use. `verifier` is for a goal that names none. */
export function keysWithoutBuilder(keys: Layer, verifier: string | undefined): Layer {
  return {
    ...keysForOneChange(keys),
    agent: [NO_BUILDER],
    verifier: keys.verifier ?? [verifier ?? 'none'],
    repair: undefined,
    reporter: undefined,
    children: undefined,
    skills: undefined,
    context: undefined,
    mcp: undefined,
    lessons: false,
  };
}

/** The work is one change that exists, so it cannot be split, tried in several ways, or searched for. */
export function keysForOneChange(keys: Layer): Layer {
  if (keys.minimize || keys.maximize) {
    throw new InputError(
      '--minimize and --maximize try one change after another, which needs pawl goal. Here, give the metric a target, as in --metric "NAME <= 0.9x".',
    );
  }
  return { ...keys, plan: undefined, fanout: undefined, candidates: undefined, approaches: undefined };
}

/** pawl's builders cannot change its settings, the holdouts or secret files. Others can, so a person must review that. */
export function withGuardedPaths(prepared: PreparedRun): PreparedRun {
  const { goal, origin } = prepared;
  const holdouts = origin.hidden.map((file) => `/${file}`);
  return { ...prepared, goal: { ...goal, review: [...GUARDED_PATHS, ...goal.review, ...holdouts] } };
}
