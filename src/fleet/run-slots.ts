// The runs that a worker is driving, and the activities through which Temporal controls them.

import { specsOf } from '../config/goal/roles.ts';
import { endingOf } from '../core/journal/selectors.ts';
import { lacking } from '../core/run/failover.ts';
import { errorCode } from '../core/shared/errors.ts';
import type { Seat, SeatActivities, StepActivities } from '../runs/backends/fleet/temporal/contract.ts';
import { readRun } from '../runs/queries/runs.ts';
import { beating, Refusal } from './heartbeat.ts';
import { Session } from './session.ts';
import { logFault, type WorkerContext } from './worker-context.ts';

export class RunSlots {
  readonly #post: WorkerContext;
  readonly #sessions = new Map<string, Session>();

  constructor(post: WorkerContext) {
    this.#post = post;
  }

  get runs(): string[] {
    return [...this.#sessions.keys()];
  }

  async emptied(): Promise<void> {
    await Promise.allSettled([...this.#sessions.values()].map(({ done }) => done));
  }

  /** When `hold` fails, Temporal offers the run again, to any worker. */
  readonly holding: SeatActivities = {
    hold: (run: string): Promise<void> =>
      this.#activity(run, async () => {
        const session = this.#sessions.get(run) ?? (await this.#seat(run));
        await session?.done.catch((error) => {
          throw errorCode(error) === 'run-busy' ? new Refusal('Another process still has the run.') : error;
        });
      }),
  };

  readonly stepping: StepActivities = {
    step: (run: string): Promise<Seat | undefined> => this.#activity(run, async () => this.#sessions.get(run)?.step()),
    hear: (run: string): Promise<void> => this.#activity(run, async () => this.#sessions.get(run)?.hear()),
  };

  #activity<T>(run: string, work: () => Promise<T>): Promise<T> {
    return beating(work, logFault(this.#post.observer, run));
  }

  /** Starts a session for the run. Undefined if the run has ended. */
  async #seat(run: string): Promise<Session | undefined> {
    const { host, status } = this.#post;
    const state = (await readRun(host, run)).state;
    const { goal } = state.spec;
    if (endingOf(state)) return undefined;
    const missing = lacking(status, specsOf(goal), goal.sandbox !== undefined);
    if (missing.length > 0) throw new Refusal(`The worker ${status.name} lacks ${missing.join(' and ')}.`);
    return this.#admit(run);
  }

  #admit(run: string): Session {
    const { status, observer } = this.#post;
    const known = this.#sessions.get(run);
    if (known) return known;
    // Temporal limits the `hold` activities, but a run outlives its activity during a Temporal outage and keeps its
    // slot.
    if (observer.signal.aborted || this.#sessions.size >= status.capacity)
      throw new Refusal(`The worker ${status.name} has no room.`);
    const session = new Session(this.#post, run);
    this.#sessions.set(run, session);
    const vacate = (): boolean => this.#sessions.delete(run);
    session.done.then(vacate, vacate);
    return session;
  }
}
