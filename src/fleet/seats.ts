// The runs that a worker has, and the activities by which Temporal drives them.
import { specsOf } from '../config/roles.ts';
import { InputError } from '../core/errors.ts';
import { clisFor } from '../core/fleet.ts';
import { readRun } from '../runs/read.ts';
import type { Seat, SeatActivities, StepActivities } from '../temporal/contract.ts';
import { beating } from './heartbeat.ts';
import type { Post } from './post.ts';
import { Session } from './session.ts';

export class Seats {
  readonly #post: Post;
  readonly #sessions = new Map<string, Session>();

  constructor(post: Post) {
    this.#post = post;
  }

  get runs(): string[] {
    return [...this.#sessions.keys()];
  }

  async emptied(): Promise<void> {
    await Promise.allSettled([...this.#sessions.values()].map(({ done }) => done));
  }

  /** A refusal has Temporal offer the run again, to any worker. */
  readonly holding: SeatActivities = {
    hold: (run: string): Promise<void> =>
      beating(async () => {
        const session = this.#sessions.get(run) ?? (await this.#seat(run));
        await session?.done.catch((error) => {
          throw error instanceof InputError ? new Error('Another process still has the run.') : error;
        });
      }),
  };

  readonly stepping: StepActivities = {
    step: (run: string): Promise<Seat | undefined> => beating(async () => this.#sessions.get(run)?.step()),
    hear: async (run: string): Promise<void> => this.#sessions.get(run)?.hear(),
  };

  /** Undefined for a run that has ended. */
  async #seat(run: string): Promise<Session | undefined> {
    const { host, status, observer } = this.#post;
    const { ending, goal } = (await readRun(host, run)).state;
    if (ending) return undefined;
    const lacking = [
      ...clisFor(specsOf(goal)).filter((cli) => !status.agents.includes(cli)),
      ...(goal.sandbox && !status.sandbox ? ['the sandbox'] : []),
    ];
    if (lacking.length > 0) throw new Error(`The worker ${status.name} lacks ${lacking.join(' and ')}.`);
    const known = this.#sessions.get(run);
    if (known) return known;
    // A run outlives its activity where Temporal was away, and then still has its place.
    if (observer.signal.aborted || this.#sessions.size >= status.capacity)
      throw new Error(`The worker ${status.name} has no room.`);
    const session = new Session(this.#post, run);
    this.#sessions.set(run, session);
    const vacate = (): boolean => this.#sessions.delete(run);
    session.done.then(vacate, vacate);
    return session;
  }
}
