// Rules for runs that workers drive, none of whom shares a disk with another.

import type { Ending } from '../journal/ending.ts';
import type { RunEvent } from '../journal/events.ts';
import { kindOf } from '../journal/run-kind.ts';
import { isHalted, openStep, parentCommitOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import type { Step } from '../journal/steps.ts';
import { isAbortable } from '../journal/steps.ts';
import { branchTip } from '../proof/held-back.ts';
import { MOST_CRASHES } from './crashes.ts';

/** Where a run's commits wait on `origin`. */
export const SHARED_REFS = 'refs/pawl/';
/** Paid work is on one worker alone until it is pushed. */
const PUSH_WAIT_MS = 30 * 60_000;

export interface FleetSettings {
  address: string;
  namespace: string;
  apiKey?: string;
  /** Paths of PEM files, and the name to expect of the server. */
  tls?: { ca?: string; cert?: string; key?: string; serverName?: string };
  /** A worker that is silent for this long loses its runs. */
  failoverMs: number;
  stepsAHistory?: number;
}

/** Every commit that a worker needs to go on with a run. An experiment has a blank repository, which each makes for itself. */
export function commitsOf(state: RunState): string[] {
  if (!kindOf(state.spec).usesRepository) return [];
  const kept = state.work.checkpoints.flatMap(({ commit, whole, restored, sinceFeatures }) => [
    commit,
    whole,
    restored?.commit,
    sinceFeatures?.restored?.commit,
  ]);
  const children = state.subruns.children.map(({ result }) => result?.commit);
  return [...new Set([parentCommitOf(state), ...kept, ...children])].filter((commit) => commit !== undefined);
}

/** What stays on `origin` of a run that can go no further: its result, unless that is empty or on a branch there. */
export function keptAfter(state: RunState): string[] {
  const { commit, changes } = branchTip(state);
  const delivered = state.delivery.actionPlan?.actions.some(
    (action) => action.status === 'done' && action.commit === commit,
  );
  return changes.length > 0 && !delivered ? [commit] : [];
}

/** The CLIs that a worker must have for these agents. A command is taken on trust. */
export function clisFor(specs: readonly string[]): string[] {
  return [...new Set(specs.map((spec) => spec.split(':')[0] ?? ''))].filter((name) => name !== 'cmd' && name !== 'acp');
}

/** What a run with these agents needs, and `worker` does not have. */
export function lacking(
  worker: { agents: readonly string[]; sandbox: boolean },
  specs: readonly string[],
  sandbox: boolean,
): string[] {
  return [
    ...clisFor(specs).filter((cli) => !worker.agents.includes(cli)),
    ...(sandbox && !worker.sandbox ? ['the sandbox'] : []),
  ];
}

/** How a worker stands. */
export interface WorkerHealth {
  /** The server that it cannot reach, if there is one. */
  unreachable?: string;
  draining: boolean;
  /** The time for draining is up. */
  hurried: boolean;
}

/** Why the step in hand must be cut short, to be taken again later, if it must. */
export function haltReason(state: RunState, health: WorkerHealth): string | undefined {
  const step = openStep(state);
  if (!step || isHalted(state) || !isAbortable(step)) return undefined;
  if (health.unreachable) return `${health.unreachable} is out of reach`;
  const idle = step.kind === 'wait' || state.subruns.childrenWait !== undefined;
  return health.hurried || (health.draining && idle) ? 'its worker is shutting down' : undefined;
}

/** What a run does before `step`. `released` says that Temporal has asked for it. */
export function atGate(
  state: RunState,
  step: Step,
  { unreachable, draining }: WorkerHealth,
  released: boolean,
): 'go' | 'wait' | 'leave' {
  // Paid work is saved, and a stop is carried out, whatever else is wrong.
  if ((unreachable || draining) && (step.kind === 'checkpoint' || state.steering.stop)) return 'go';
  if (draining) return 'leave';
  return released && !unreachable ? 'go' : 'wait';
}

/** How long a worker tries again what origin has failed. */
export function originRetryMs(fault: { pushing: boolean; refused: boolean }, failoverMs: number): number {
  // A hook will say the same again. A fetch may be failing only here, so the run is soon offered to the others.
  if (fault.refused) return failoverMs;
  return fault.pushing ? PUSH_WAIT_MS : 6 * failoverMs;
}

/** How much longer origin is waited for by a run that is stopped or must leave its worker. `pawl stop` waits a minute. */
export function lastChanceMs(failoverMs: number): number {
  return Math.min(3 * failoverMs, 30_000);
}

/** How a run ends whose worker cannot go on, or undefined if another is to try. `unsaved`: origin does not take its commits. */
export function endingAfterFault(state: RunState, why: string, unsaved: boolean): Ending | undefined {
  if (state.steering.stop) return { outcome: 'stopped', ...state.steering.stop };
  // Another worker would only pay for the same turn again.
  if (unsaved) return { outcome: 'needs-human', reason: `Its work could not be saved on origin: ${why}` };
  if (state.owner.crashes + 1 < MOST_CRASHES) return undefined;
  return { outcome: 'needs-human', reason: `Workers could not go on with it, ${MOST_CRASHES} times: ${why}` };
}

/** How a run ends whose first commit could not be pushed. Its checks never ran, so this says nothing about them. */
export function baseNotPushed({ id }: RunState): Ending {
  const reason = `Its first commit could not be pushed to origin, where the workers get it. To try again: pawl resume ${id}`;
  return { outcome: 'stopped', cause: 'unpushed', reason };
}

/** Ends a run whose worktree is gone, so that it can be sent on from its last checkpoint. */
export function givingUp(state: RunState, ending: Ending): RunEvent[] {
  const { branch } = state.spec;
  const events: (RunEvent | false)[] = [
    openStep(state) !== undefined && { type: 'step-ended' },
    state.work.unsaved !== undefined && { type: 'warned', text: 'The work of the last turn could not be saved.' },
    { type: 'lease-lost' },
    { type: 'ended', ending, branch },
  ];
  return events.filter((event) => event !== false);
}
