// A run's stay on one worker. The driver is that of a single machine, held before each step until an activity lets it go.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isFinished } from '../core/board/offers.ts';
import { errorMessage } from '../core/errors.ts';
import type { Step } from '../core/events.ts';
import { MOST_CRASHES } from '../core/fleet.ts';
import { oneLine } from '../core/text.ts';
import { objectsTo } from '../loops/dispatch.ts';
import { withProject } from '../loops/project.ts';
import { settleAfter } from '../loops/settle.ts';
import { startDeadman } from '../process/deadman.ts';
import { accountsOf } from '../runs/draft.ts';
import { clearOrigin, repositoryOf } from '../runs/fleet/whereabouts.ts';
import type { Watcher } from '../runs/host.ts';
import type { Journal } from '../runs/journal.ts';
import { driveToEnd } from '../runs/own.ts';
import { takeOver } from '../runs/ownership.ts';
import { type Driver, Fenced } from '../store/leases.ts';
import { type Seat, workflowIdOf } from '../temporal/contract.ts';
import { isMirror, openMirror } from '../workspace/mirror.ts';
import { allSlots, holderOf, removeSlot } from '../workspace/pool.ts';
import type { Post } from './post.ts';

const LOOK_MS = 100;
/** A workflow that has lost track of this worker hears from it again after so long. */
const REMIND_MS = 2000;

/** The worker is draining, and the run goes to another. */
class Left extends Error {}

export class Session {
  /** Resolves when the run has ended, and rejects if it has left this worker. */
  readonly done: Promise<void>;
  readonly #post: Post;
  readonly #id: string;
  #journal?: Journal;
  /** Set while the driver waits for an activity. */
  #release?: () => void;
  /** Set while an activity waits for the driver. */
  #arrived?: (seat: Seat | undefined) => void;

  constructor(post: Post, id: string) {
    [this.#post, this.#id] = [post, id];
    this.done = takeOver(post.host, id, (journal, driver) => this.#stay(journal, driver)).finally(() =>
      this.#arrived?.(undefined),
    );
  }

  /** Lets the driver take one step, or waits for the one that it is in. */
  step(): Promise<Seat | undefined> {
    this.#arrived?.(undefined);
    return new Promise((resolve) => {
      this.#arrived = resolve;
      this.#release?.();
    });
  }

  async hear(): Promise<void> {
    await this.#journal?.refresh();
  }

  async #stay(journal: Journal, driver: Driver): Promise<void> {
    const { host, status, settings, observer } = this.#post;
    if (journal.state.ending) return;
    this.#journal = journal;
    // If an agent cannot be used here, its first call says why.
    const accounts = await accountsOf(journal.state.goal, host.env).catch(() => journal.state.accounts);
    journal.emit({ type: 'seated', worker: status.name, accounts });
    const dismiss = startDeadman(
      driver.mark,
      path.join(host.store.home, `alive-${driver.mark}`),
      0.75 * settings.failoverMs,
    );
    const looking = setInterval(() => this.#haltIfNeeded(journal), LOOK_MS);
    try {
      await driveToEnd(host, journal, driver, this.#watcher(journal));
    } catch (error) {
      await this.#leave(journal, error);
    } finally {
      clearInterval(looking);
      dismiss();
    }
    const { state } = journal;
    // `pawl gc` and the loop's next fire make up for a failure here.
    if (isFinished(state))
      await repositoryOf(host, state, [])
        .then((repository) => clearOrigin(host, repository, state))
        .catch(() => {});
    await settleAfter(host, state, observer).catch(() => {});
  }

  /** Returns only if the run has been ended for good. */
  async #leave(journal: Journal, error: unknown): Promise<void> {
    const { host, observer } = this.#post;
    const fenced = error instanceof Fenced || (error instanceof Error && error.cause instanceof Fenced);
    const { crashes, branch } = journal.state;
    const giveUp = !fenced && !(error instanceof Left) && crashes >= MOST_CRASHES;
    if (fenced || giveUp || error instanceof Left)
      for (const slot of allSlots(host.store.home)) if (holderOf(slot) === this.#id) await removeSlot(slot);
    const why = oneLine(errorMessage(error).split('\n')[0] ?? '', 600);
    if (!(error instanceof Left)) observer.onNote?.(this.#id, { kind: 'failed', text: why });
    if (fenced) throw new Error('The run has gone to another worker.');
    if (error instanceof Left) journal.emit({ type: 'queued' });
    else if (!giveUp) journal.emit({ type: 'warned', text: `A worker could not go on: ${why}` });
    else
      journal.emit({
        type: 'ended',
        branch,
        ending: { outcome: 'needs-human', reason: `Workers could not go on with it, ${crashes} times: ${why}` },
      });
    await journal.flush();
    // The cause may quote a program's output, and so stays out of Temporal.
    if (!giveUp) throw new Error('The run has left this worker.');
  }

  #haltIfNeeded(journal: Journal): void {
    const { vigil, hurry, observer } = this.#post;
    const { step, halted, childrenWait } = journal.state;
    const idle = observer.signal.aborted && (step?.kind === 'wait' || childrenWait !== undefined);
    const reason = vigil.away
      ? `${vigil.away} is out of reach`
      : (hurry.aborted || idle) && 'its worker is shutting down';
    if (reason && step && !halted) journal.emit({ type: 'halted', reason });
  }

  #watcher(journal: Journal): Watcher {
    const { host, observer } = this.#post;
    const { order, origin } = journal.state;
    const name = order?.loop?.name ?? 'goal';
    return {
      onStart: (state): void => observer.onRun?.(name, state),
      onEvent: (entry, state): void => {
        // After a freeze, what the agent printed meanwhile may be read before the timer has its turn.
        if (entry.type === 'spent' || entry.type === 'call-ended') queueMicrotask(() => this.#haltIfNeeded(journal));
        observer.onEvent?.(name, entry, state);
      },
      beforeStep: (step): Promise<void> => this.#gate(journal, step),
      objectsTo:
        order?.loop &&
        (async (action): Promise<string | undefined> => {
          const { checkout } = await openMirror(host.store.home, origin.remote ?? '', host.env, true);
          // A person may fire a loop whose file they have not pushed.
          return withProject(checkout, host.env, {}, async (project) =>
            project.catalog.find(name) || isMirror(origin) ? objectsTo(project, name, action) : undefined,
          );
        }),
    };
  }

  async #gate(journal: Journal, step: Step): Promise<void> {
    const { vigil, observer, client, queue } = this.#post;
    // Paid work is saved whatever else is wrong.
    const saving = (): boolean => step.kind === 'checkpoint' && (observer.signal.aborted || vigil.away !== undefined);
    if (journal.state.crashes > MOST_CRASHES) throw new Error('Its worker died each time.');
    await journal.flush();
    const seat: Seat = { queue, step: step.kind, position: journal.position };
    let [released, remindAt] = [false, this.#arrived ? performance.now() + REMIND_MS : 0];
    let wake = (): void => {};
    this.#release = (): void => {
      released = true;
      wake();
    };
    this.#arrived?.(seat);
    this.#arrived = undefined;
    try {
      while (!saving() && (!released || vigil.away)) {
        if (observer.signal.aborted) throw new Left();
        if (!released && !vigil.away && performance.now() >= remindAt) {
          await journal.requireOwner();
          const handle = client.workflow.getHandle(workflowIdOf(this.#id));
          await client.withDeadline(Date.now() + REMIND_MS, () => handle.signal('seated', seat)).catch(() => {});
          remindAt = performance.now() + REMIND_MS;
          continue;
        }
        await new Promise<void>((resolve) => {
          wake = resolve;
          void sleep(LOOK_MS).then(resolve);
        });
      }
      if (observer.signal.aborted && !saving()) throw new Left();
    } finally {
      this.#release = undefined;
    }
  }
}
