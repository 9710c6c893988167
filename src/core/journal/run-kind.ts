// The kinds of run. `core/run/kinds/` has the rules of each.

import type { Assignment } from './assignment.ts';

export type RunKindName = 'goal' | 'report' | 'experiment';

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
};

/** The journal does not name a run's kind. It follows from the assignment, and a run without one is a goal. */
export function kindOf({
  assignment,
}: {
  assignment: Pick<Assignment, 'job' | 'experiment'> | undefined;
}): RunKindTraits {
  if (assignment?.experiment) return TRAITS.experiment;
  return assignment?.job === 'report' ? TRAITS.report : TRAITS.goal;
}
