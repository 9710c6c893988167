// All that pawl ever tells Temporal. It is ids, positions and kinds of step, so no history holds a secret or a transcript.
// Workflows that are under way depend on these names.

/** Workflows and the fires of loops. */
export const COMMON_QUEUE = 'pawl';
/** A worker takes as many of these at once as it takes runs. */
export const SEAT_QUEUE = 'pawl-seats';

/** What a person has just added to the journal. */
export type RunSignal = 'stop' | 'note' | 'approve' | 'resume';

export interface RunInput {
  run: string;
  failoverMs: number;
  /** Handed on when it continues as new. */
  carried?: { seat?: Seat; again: boolean };
  /** Steps after which it continues as new. Default: 100. */
  stepsAHistory?: number;
}

/** A worker's own queue, the step that `decide` wants next, and the length of the journal. */
export interface Seat {
  queue: string;
  step: string;
  position: number;
}

export interface FireInput {
  /** The address of a repository, without any login. */
  remote: string;
  /** The loop whose timer went off. Without one, the repository is looked after. */
  loop?: string;
  failoverMs: number;
}

export interface SeatActivities {
  /** Keeps the run on this worker, and returns when it has ended. */
  hold(run: string): Promise<void>;
}

export interface StepActivities {
  /** Performs one step. Undefined if this worker has no next one. */
  step(run: string): Promise<Seat | undefined>;
  /** Has the worker read the journal now. */
  hear(run: string): Promise<void>;
}

export interface LoopActivities {
  fire(input: FireInput, slot: number): Promise<void>;
  /** Returns the loops that have a trigger or a run to go on with. */
  tend(input: FireInput): Promise<string[]>;
}

export function workflowIdOf(run: string): string {
  return `pawl-run-${run}`;
}

/** A task that a frozen worker has swallowed goes to another after this long. */
export function taskTimeoutOf({ failoverMs }: { failoverMs: number }): number {
  return Math.max(2000, 0.3 * failoverMs);
}
