// The kinds of run. `core/run/kinds/` has the rules of each.

import type { Assignment } from './assignment.ts';
import type { ParentLink } from './child.ts';
import type { LandingSpec } from './landing.ts';
import type { OutsideWork } from './outside-work.ts';

export type RunKindName = 'goal' | 'report' | 'experiment' | 'landing' | 'combination' | 'check' | 'conversation';

export interface RunKindTraits {
  name: RunKindName;
  /** It takes turns that change code, proves them, and delivers a branch. */
  editsCode: boolean;
  /** It takes a change through the proof, whoever made the change. */
  proves: boolean;
  /** It works on a commit of the user's repository. If not, it gets an empty repository. */
  usesRepository: boolean;
}

const TRAITS: Record<RunKindName, RunKindTraits> = {
  goal: { name: 'goal', editsCode: true, proves: true, usesRepository: true },
  report: { name: 'report', editsCode: false, proves: false, usesRepository: true },
  experiment: { name: 'experiment', editsCode: false, proves: false, usesRepository: false },
  landing: { name: 'landing', editsCode: false, proves: false, usesRepository: true },
  combination: { name: 'combination', editsCode: false, proves: false, usesRepository: true },
  check: { name: 'check', editsCode: false, proves: true, usesRepository: true },
  conversation: { name: 'conversation', editsCode: false, proves: true, usesRepository: true },
};

/** The journal does not name a run's kind. It follows from what the run was asked to do. */
export function kindOf({
  assignment,
  landing,
  parent,
  outside,
}: {
  assignment: Pick<Assignment, 'job' | 'experiment'> | undefined;
  landing?: LandingSpec;
  parent?: ParentLink;
  outside?: OutsideWork;
}): RunKindTraits {
  if (outside) return TRAITS[outside.kind];
  if (landing) return TRAITS.landing;
  if (parent?.kind === 'combination') return TRAITS.combination;
  if (assignment?.experiment) return TRAITS.experiment;
  return assignment?.job === 'report' ? TRAITS.report : TRAITS.goal;
}

/** Whether the run judges work that stays with its author: it calls no builder, and undoes and delivers nothing. */
export function onlyJudges({ outside }: { outside?: OutsideWork }): boolean {
  return outside !== undefined;
}
