// The kinds of run. `core/run/kinds/` has the rules of each.

import type { Assignment } from './assignment.ts';
import type { ParentLink } from './child.ts';
import type { LandingSpec } from './landing.ts';

export type RunKindName = 'goal' | 'report' | 'experiment' | 'landing' | 'combination';

export interface RunKindTraits {
  name: RunKindName;
  /** It takes turns that change code, proves them, and delivers a branch. */
  editsCode: boolean;
  /** It works on a commit of the user's repository. If not, it gets an empty repository. */
  usesRepository: boolean;
}

const TRAITS: Record<RunKindName, RunKindTraits> = {
  goal: { name: 'goal', editsCode: true, usesRepository: true },
  report: { name: 'report', editsCode: false, usesRepository: true },
  experiment: { name: 'experiment', editsCode: false, usesRepository: false },
  landing: { name: 'landing', editsCode: false, usesRepository: true },
  combination: { name: 'combination', editsCode: false, usesRepository: true },
};

/** The journal does not name a run's kind. It follows from what the run was asked to do. */
export function kindOf({
  assignment,
  landing,
  parent,
}: {
  assignment: Pick<Assignment, 'job' | 'experiment'> | undefined;
  landing?: LandingSpec;
  parent?: ParentLink;
}): RunKindTraits {
  if (landing) return TRAITS.landing;
  if (parent?.kind === 'combination') return TRAITS.combination;
  if (assignment?.experiment) return TRAITS.experiment;
  return assignment?.job === 'report' ? TRAITS.report : TRAITS.goal;
}
