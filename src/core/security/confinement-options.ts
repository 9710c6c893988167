// What a run's goal and assignment mean for its confinement.

import type { Goal } from '../goal/goal.ts';
import { channelVariables } from '../journal/action.ts';
import type { Account } from '../journal/agent.ts';
import type { Assignment } from '../journal/assignment.ts';
import { isForgeCredential } from './env.ts';

export interface ConfinementOptions {
  goal: Pick<Goal, 'sandbox' | 'env' | 'expose' | 'unconfined' | 'outerHome' | 'notify'>;
  assignment: (Pick<Assignment, 'env' | 'foreign' | 'experiment'> & Partial<Pick<Assignment, 'permits'>>) | undefined;
}

/** The confinement with which a run started, as shown to the user. */
export interface Isolation {
  /** Why the run's commands are not confined. Absent if they are confined. */
  unconfined?: string;
  /** The names of the variables that the run's checks do not get. */
  withheld: string[];
}

/** Whether this is a loop's run, or a child or replay of one. No person started such a run, so it gets fewer rights. */
export function isLoopRun({ assignment }: ConfinementOptions): boolean {
  return assignment?.env !== undefined && !assignment.experiment;
}

/** The variables that these values of `notify` name. Each holds an address that anyone could post to. */
export function notifyVariables(targets: readonly string[] = []): string[] {
  return targets.filter((target) => target.startsWith('$')).map((target) => target.slice(1));
}

/** The variables that hold the addresses of the run's notices. */
export function channelNames({ goal, assignment }: ConfinementOptions): string[] {
  return [...notifyVariables(goal.notify), ...channelVariables(assignment?.permits ?? [])];
}

/** The names of the variables that the goal or the loop explicitly passes on. */
export function listedNames(options: ConfinementOptions): string[] {
  const { goal, assignment } = options;
  if (assignment?.foreign) return [];
  const names = [...(goal.env ?? []), ...(assignment?.env ?? []), ...(goal.sandbox?.env ?? [])];
  return isLoopRun(options) ? names.filter((name) => !isForgeCredential(name)) : names;
}

/** The variables that may go on naming something in the checkout. The sandbox hides the checkout. */
export function keptNames(options: ConfinementOptions): string[] {
  return options.goal.sandbox ? [] : listedNames(options);
}

/** Whether pawl itself would give a model a shell. A `cmd:` agent is the user's own command. */
export function startsModel(specs: readonly string[]): boolean {
  return specs.some((spec) => !spec.startsWith('cmd:'));
}

/**
 * Whether the vendors' API keys are withheld from an agent. In a loop, a key must not be charged when a subscription
 * could pay. For a `cmd:` or `acp:` agent pawl cannot tell who would pay, so the keys are withheld too.
 */
export function isKeyless(options: ConfinementOptions, spec: string, account: Account | undefined): boolean {
  return isLoopRun(options) && (/^(cmd|acp):/.test(spec) || account?.payer === 'subscription');
}
