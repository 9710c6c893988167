// The runs that a worker is driving, and the activities through which Temporal controls them.

import { listAgentSpecs } from '../config/goal/roles.ts';
import { endingOf } from '../core/journal/selectors.ts';
import { missingOnWorker } from '../core/run/failover.ts';
import { errorCode } from '../core/shared/errors.ts';
import type { Seat, SeatActivities, StepActivities } from '../runs/backends/fleet/temporal/contract.ts';
import { readRun } from '../runs/queries/runs.ts';
import { ActivityRefusal, withHeartbeat } from './heartbeat.ts';
import { RunSession } from './session.ts';
import { errorLogger, type WorkerContext } from './worker-context.ts';

export class RunSlots {
  readonly #context: WorkerContext;
  readonly #sessions = new Map<string, RunSession>();

  constructor(context: WorkerContext) {
    this.#context = context;
  }

  get runs(): string[] {
    return [...this.#sessions.keys()];
  }

  async allSessionsEnded(): Promise<void> {
    await Promise.allSettled([...this.#sessions.values()].map(({ done }) => done));
  }

  /** When `hold` fails, Temporal offers the run again, to any worker. */
  readonly seatActivities: SeatActivities = {
    hold: (run: string): Promise<void> =>
      this.#activity(run, async () => {
        const session = this.#sessions.get(run) ?? (await this.#startSession(run));
        await session?.done.catch((error) => {
          throw errorCode(error) === 'run-busy' ? new ActivityRefusal('Another process still has the run.') : error;
        });
      }),
  };

  readonly stepActivities: StepActivities = {
    step: (run: string): Promise<Seat | undefined> => this.#activity(run, async () => this.#sessions.get(run)?.step()),
    hear: (run: string): Promise<void> => this.#activity(run, async () => this.#sessions.get(run)?.hear()),
  };

  #activity<T>(run: string, work: () => Promise<T>): Promise<T> {
    return withHeartbeat(work, errorLogger(this.#context.observer, run));
  }

  /** Starts a session for the run. Undefined if the run has ended. */
  async #startSession(run: string): Promise<RunSession | undefined> {
    const { host, status } = this.#context;
    const state = (await readRun(host, run)).state;
    const { goal } = state.spec;
    if (endingOf(state)) return undefined;
    const missing = missingOnWorker(status, listAgentSpecs(goal), goal.sandbox !== undefined);
    if (missing.length > 0) throw new ActivityRefusal(`The worker ${status.name} lacks ${missing.join(' and ')}.`);
    return this.#admit(run);
  }

  #admit(run: string): RunSession {
    const { status, observer } = this.#context;
    const known = this.#sessions.get(run);
    if (known) return known;
    // Temporal limits the `hold` activities, but a run outlives its activity during a Temporal outage and keeps its
    // slot.
    if (observer.signal.aborted || this.#sessions.size >= status.capacity)
      throw new ActivityRefusal(`The worker ${status.name} has no room.`);
    const session = new RunSession(this.#context, run);
    this.#sessions.set(run, session);
    const freeSlot = (): boolean => this.#sessions.delete(run);
    session.done.then(freeSlot, freeSlot);
    return session;
  }
}
