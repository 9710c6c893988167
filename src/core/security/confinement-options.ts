// What a run's goal and assignment mean for its confinement.

import type { Goal } from '../goal/goal.ts';
import type { Account } from '../journal/agent.ts';
import type { Assignment } from '../journal/assignment.ts';
import { isForgeCredential } from './env.ts';

export interface ConfinementOptions {
  goal: Pick<Goal, 'sandbox' | 'env' | 'expose' | 'unconfined' | 'outerHome'>;
  assignment: Pick<Assignment, 'env' | 'foreign' | 'experiment'> | undefined;
}

/** How a run began, as the user was told. */
export interface Isolation {
  /** Why its commands are not confined, if they are not. */
  unconfined?: string;
  /** The names of the variables that its checks do not get. */
  withheld: string[];
}

/** A loop's run, or a child or a replay of one. Nobody typed it, so it gets less. */
export function isOfLoop({ assignment }: ConfinementOptions): boolean {
  return assignment?.env !== undefined && !assignment.experiment;
}

/** The variables that are passed on by name. */
export function listedNames(terms: ConfinementOptions): string[] {
  const { goal, assignment } = terms;
  const names = assignment?.foreign
    ? []
    : [...(goal.env ?? []), ...(assignment?.env ?? []), ...(goal.sandbox?.env ?? [])];
  return isOfLoop(terms) ? names.filter((name) => !isForgeCredential(name)) : names;
}

/** Whether pawl itself would give a model a shell. A `cmd:` agent is the user's own command. */
export function startsModel(specs: readonly string[]): boolean {
  return specs.some((spec) => !spec.startsWith('cmd:'));
}

/**
 * Whether an agent goes without the vendors' API keys. In a loop a key must not take a subscription's place, and of a
 * command pawl cannot tell what else would pay.
 */
export function isKeyless(terms: ConfinementOptions, spec: string, account: Account | undefined): boolean {
  return isOfLoop(terms) && (/^(cmd|acp):/.test(spec) || account?.payer === 'subscription');
}
