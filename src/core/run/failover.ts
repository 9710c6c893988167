// Rules for runs that the fleet's workers drive. Workers share no disk.

import type { Ending } from '../journal/ending.ts';
import type { RunEvent } from '../journal/events.ts';
import { kindOf } from '../journal/run-kind.ts';
import { isHalted, openStep, parentCommitOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import type { Step } from '../journal/steps.ts';
import { isAbortable } from '../journal/steps.ts';
import { branchTip } from '../proof/held-back.ts';
import { MAX_FLEET_CRASHES } from './crashes.ts';

/** The refs on `origin` that hold the commits of runs. */
export const SHARED_REFS = 'refs/pawl/';
/** How long a push is retried. Until it succeeds, work that was paid for exists on only one worker. */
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

/** Every commit that a worker needs to continue a run. For an experiment, each worker makes an empty repository. */
export function commitsOf(state: RunState): string[] {
  if (!kindOf(state.spec).usesRepository) return [];
  const { checkpoints, finishedAt } = state.work;
  const { current } = state.rebase;
  // What came before a finished run's result has been removed from origin.
  const needed = checkpoints.filter((_, at) => at === 0 || at >= (finishedAt ?? 0));
  const results = [checkpoints[(finishedAt ?? 1) - 1], current?.work, current?.before.work.checkpoints.at(-1)];
  const kept = needed.flatMap(({ commit, whole, restored, sinceFeatures }) => [
    commit,
    whole,
    restored?.commit,
    sinceFeatures?.restored?.commit,
  ]);
  const children = state.subruns.children.slice(finishedAt || current ? state.subruns.adopted : 0);
  const others = [...results, ...children.map(({ result }) => result)].map((snapshot) => snapshot?.commit);
  return [...new Set([parentCommitOf(state), ...kept, ...others])].filter((commit) => commit !== undefined);
}

/**
 * The commits that stay on `origin` when a run is finished: its result, unless that is empty or already on a branch.
 */
export function keptAfter(state: RunState): string[] {
  const { commit, changes } = branchTip(state);
  const delivered = state.delivery.actionPlan?.actions.some(
    (action) => action.status === 'done' && action.commit === commit,
  );
  return changes.length > 0 && !delivered ? [commit] : [];
}

/** The CLIs that a worker must have for these agents. pawl assumes that a `cmd:` or `acp:` command exists. */
export function clisFor(specs: readonly string[]): string[] {
  return [...new Set(specs.map((spec) => spec.split(':')[0] ?? ''))].filter((name) => name !== 'cmd' && name !== 'acp');
}

/** What a run with these agents needs, and `worker` does not have. */
export function missingOnWorker(
  worker: { agents: readonly string[]; sandbox: boolean },
  specs: readonly string[],
  sandbox: boolean,
): string[] {
  return [
    ...clisFor(specs).filter((cli) => !worker.agents.includes(cli)),
    ...(sandbox && !worker.sandbox ? ['the sandbox'] : []),
  ];
}

/** A worker's condition. */
export interface WorkerHealth {
  /** The name of a server that the worker cannot reach, if there is one. */
  unreachable?: string;
  draining: boolean;
  /** Set when the time allowed for draining is over. */
  drainExpired: boolean;
}

/** Why the current step must be interrupted and taken again later, if it must. */
export function haltReason(state: RunState, health: WorkerHealth): string | undefined {
  const step = openStep(state);
  if (!step || isHalted(state) || !isAbortable(step)) return undefined;
  if (health.unreachable) return `${health.unreachable} is out of reach`;
  const idle = step.kind === 'wait' || state.subruns.childrenWait !== undefined;
  return health.drainExpired || (health.draining && idle) ? 'its worker is shutting down' : undefined;
}

/** What a run on a worker does before `step`. `released` says that Temporal has asked for the step. */
export function decideBeforeStep(
  state: RunState,
  step: Step,
  { unreachable, draining }: WorkerHealth,
  released: boolean,
): 'go' | 'wait' | 'leave' {
  // Work that was paid for is always saved, and a stop is always carried out.
  if ((unreachable || draining) && (step.kind === 'checkpoint' || state.steering.stop)) return 'go';
  if (draining) return 'leave';
  return released && !unreachable ? 'go' : 'wait';
}

/** How long a worker retries a fetch or a push that failed. */
export function originRetryMs(failure: { pushing: boolean; refused: boolean }, failoverMs: number): number {
  // A hook that refused will refuse again. A fetch may fail only on this worker, so the others soon get a chance.
  if (failure.refused) return failoverMs;
  return failure.pushing ? PUSH_WAIT_MS : 6 * failoverMs;
}

/** How much longer a run that is stopping, or leaving its worker, retries origin. `pawl stop` waits for a minute. */
export function lastChanceMs(failoverMs: number): number {
  return Math.min(3 * failoverMs, 30_000);
}

/**
 * How a run ends when its worker cannot continue, or undefined if another worker should try. `unsaved` says that origin
 * does not accept the run's commits.
 */
export function endingAfterError(state: RunState, why: string, unsaved: boolean): Ending | undefined {
  const { stop } = state.steering;
  if (stop) return { outcome: 'stopped', reason: stop.reason, cause: stop.cause };
  // Another worker would only pay for the same turn again.
  if (unsaved) return { outcome: 'needs-human', reason: `Its work could not be saved on origin: ${why}` };
  if (state.owner.crashes + 1 < MAX_FLEET_CRASHES) return undefined;
  return { outcome: 'needs-human', reason: `Workers could not go on with it, ${MAX_FLEET_CRASHES} times: ${why}` };
}

/** How a run ends whose first commit could not be pushed. Its checks never ran, so this says nothing about them. */
export function baseNotPushed({ id }: RunState): Ending {
  const reason = `Its first commit could not be pushed to origin, where the workers get it. To try again: pawl resume ${id}`;
  return { outcome: 'stopped', cause: 'unpushed', reason };
}

/** Ends a run whose worktree is gone, so that it can be resumed from its last checkpoint. */
export function giveUpEvents(state: RunState, ending: Ending): RunEvent[] {
  const { branch } = state.spec;
  const events: (RunEvent | false)[] = [
    openStep(state) !== undefined && { type: 'step-ended' },
    state.work.unsaved !== undefined && { type: 'warned', text: 'The work of the last turn could not be saved.' },
    { type: 'lease-lost' },
    { type: 'ended', ending, branch },
  ];
  return events.filter((event) => event !== false);
}
