// Decides which of this process's fires goes first. The store enforces claims and caps, and this only orders the requests.
import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';

/** How often the first job in the queue asks again while other processes use all of `maxRuns`. */
const ASK_AGAIN_MS = 250;
/** How many fires may read their sources at once. This matters when many loops are due at the same time. */
const MAX_READING_SOURCES = 6;

/** A fire's place in the queue. */
export interface QueueEntry {
  priority: number;
  /** The fire takes claims that other loops may want too. */
  competes: boolean;
  /** The branches of the jobs that the fire has yet to start. Absent until its source has answered. */
  wants?: Set<string | undefined>;
  number: number;
  /** Lets another fire read its sources. */
  releaseSourceSlot(): void;
}

interface Waiter {
  entry: QueueEntry;
  branch?: string;
  /** Returns false if `maxRuns` is reached. */
  attempt(): Promise<boolean>;
}

export class PriorityQueue {
  readonly #sourceSlots = pLimit(MAX_READING_SOURCES);
  readonly #entries = new Set<QueueEntry>();
  #waiters: Waiter[] = [];
  #issued = 0;
  #isAdmitting = false;
  #again = false;
  #timer?: NodeJS.Timeout;

  /** Fires that are due together must call this in the order of their priority. */
  async enter(priority: number, competes: boolean, hasSource: boolean): Promise<QueueEntry> {
    const entry: QueueEntry = { priority, competes, releaseSourceSlot: (): void => {}, number: ++this.#issued };
    this.#entries.add(entry);
    if (!hasSource) return entry;
    await new Promise<void>((entered) => {
      const look = (releaseSourceSlot: () => void): void => {
        entry.releaseSourceSlot = releaseSourceSlot;
        entered();
      };
      void this.#sourceSlots(() => new Promise<void>(look));
    });
    return entry;
  }

  /** Records the branches of a fire's jobs, once its sources have been read. */
  setBranches(entry: QueueEntry, branches: readonly (string | undefined)[]): void {
    entry.wants = new Set(branches);
    entry.releaseSourceSlot();
    this.wake();
  }

  leave(entry: QueueEntry): void {
    this.#entries.delete(entry);
    entry.releaseSourceSlot();
    this.wake();
  }

  /** Calls `admit` when it is this job's turn, and again for as long as `admit` returns `full`. */
  waitForTurn<T>(entry: QueueEntry, branch: string | undefined, admit: () => Promise<T | 'full'>): Promise<T> {
    return new Promise((resolve, reject) => {
      const attempt = async (): Promise<boolean> => {
        try {
          const answer = await admit();
          if (answer === 'full') return false;
          resolve(answer);
        } catch (error) {
          reject(error);
        }
        entry.wants?.delete(branch);
        return true;
      };
      this.#waiters.push({ entry, branch, attempt });
      this.wake();
    });
  }

  /** Call this after any change that a waiting job may be waiting for. */
  wake(): void {
    this.#again = true;
    if (!this.#isAdmitting) void this.#admitWaiters();
  }

  async #admitWaiters(): Promise<void> {
    this.#isAdmitting = true;
    clearTimeout(this.#timer);
    while (this.#again) {
      this.#again = false;
      this.#waiters.sort(({ entry: a }, { entry: b }) => a.priority - b.priority || a.number - b.number);
      const next = this.#waiters.find((waiter) => !this.#mustYield(waiter));
      if (!next || !(await next.attempt())) continue;
      this.#waiters = this.#waiters.filter((waiter) => waiter !== next);
      this.#again = true;
      // SQLite answers synchronously, so without this a long queue would block the event loop.
      await setImmediate();
    }
    if (this.#waiters.length > 0) this.#timer = setTimeout(() => this.wake(), ASK_AGAIN_MS);
    this.#isAdmitting = false;
  }

  /** Whether a loop of higher priority is still finding its work, or has a job waiting on the same branch. */
  #mustYield({ entry, branch }: Waiter): boolean {
    if (!entry.competes) return false;
    return [...this.#entries].some(
      ({ priority, competes, wants, number }) =>
        competes &&
        priority < entry.priority &&
        (wants ? branch !== undefined && wants.has(branch) : number < entry.number),
    );
  }
}
