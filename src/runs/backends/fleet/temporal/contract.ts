// Everything that pawl sends to Temporal: only ids, positions and kinds of step, so no history holds a secret or a
// transcript. Running workflows depend on these names, so they must not change.

/** The queue for workflows, and for the activities that fire loops. */
export const COMMON_QUEUE = 'pawl';
/** The queue for `hold` activities. A worker takes one for each run that it has room for. */
export const SEAT_QUEUE = 'pawl-seats';

/** The command that a person has just added to the journal. */
export type RunSignal = 'stop' | 'note' | 'approve' | 'resume';

export interface RunInput {
  run: string;
  failoverMs: number;
  /** The state that the workflow keeps when it continues as new. */
  carried?: { seat?: Seat; again: boolean };
  /** The number of steps after which the workflow continues as new. Default: 100. */
  stepsAHistory?: number;
}

/** Where a run is: its worker's own queue, the step that `decide` wants next, and the length of the journal. */
export interface Seat {
  queue: string;
  step: string;
  position: number;
}

export interface FireInput {
  /** The address of a repository, without any login. */
  remote: string;
  /** The loop to fire. Absent for the `tend` workflow, which covers the whole repository. */
  loop?: string;
  failoverMs: number;
}

export interface SeatActivities {
  /** Keeps the run on this worker, and returns when the run has ended. */
  hold(run: string): Promise<void>;
}

export interface StepActivities {
  /** Performs one step and returns the next. Undefined if this worker has no next step for the run. */
  step(run: string): Promise<Seat | undefined>;
  /** Makes the worker read the journal now, to see a person's new command. */
  hear(run: string): Promise<void>;
}

export interface LoopActivities {
  fire(input: FireInput, slot: number): Promise<void>;
  /** Updates the repository's Schedules. Returns the loops that have a pending trigger or a run to continue. */
  tend(input: FireInput): Promise<string[]>;
}

export function runWorkflowId(run: string): string {
  return `pawl-run-${run}`;
}

/** A workflow task that is stuck in a frozen worker goes to another worker after this time. */
export function workflowTaskTimeoutMs({ failoverMs }: { failoverMs: number }): number {
  return Math.max(2000, 0.3 * failoverMs);
}
