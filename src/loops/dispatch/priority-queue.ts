// Decides which of this process's fires goes first. Claims and caps are the store's; this only orders the asking.
import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';

/** How often the first in line asks again while the runs at once are another process's. */
const ASK_AGAIN_MS = 250;
/** Fires that are finding their work. A thousand that fall due together take turns. */
const LOOKING_AT_ONCE = 6;

/** A fire's place in line. */
export interface QueueEntry {
  priority: number;
  /** It takes claims that other loops want. */
  competes: boolean;
  /** The branches of the jobs that it has yet to start. Absent until its source has answered. */
  wants?: Set<string | undefined>;
  number: number;
  /** Lets another fire look for its work. */
  makeRoom(): void;
}

interface Waiter {
  ticket: QueueEntry;
  branch?: string;
  /** False if every place is taken. */
  attempt(): Promise<boolean>;
}

export class PriorityQueue {
  readonly #looking = pLimit(LOOKING_AT_ONCE);
  readonly #tickets = new Set<QueueEntry>();
  #waiters: Waiter[] = [];
  #issued = 0;
  #turning = false;
  #again = false;
  #timer?: NodeJS.Timeout;

  /** Of fires that are due together, the one that goes first must enter first. */
  async enter(priority: number, competes: boolean, hasSource: boolean): Promise<QueueEntry> {
    const ticket: QueueEntry = { priority, competes, makeRoom: (): void => {}, number: ++this.#issued };
    this.#tickets.add(ticket);
    if (!hasSource) return ticket;
    await new Promise<void>((entered) => {
      const look = (makeRoom: () => void): void => {
        ticket.makeRoom = makeRoom;
        entered();
      };
      void this.#looking(() => new Promise<void>(look));
    });
    return ticket;
  }

  /** Says which branches a fire's jobs are on. */
  found(ticket: QueueEntry, branches: readonly (string | undefined)[]): void {
    ticket.wants = new Set(branches);
    ticket.makeRoom();
    this.turn();
  }

  leave(ticket: QueueEntry): void {
    this.#tickets.delete(ticket);
    ticket.makeRoom();
    this.turn();
  }

  /** Calls `admit` when it is this job's turn, and again for as long as it says `full`. */
  pass<T>(ticket: QueueEntry, branch: string | undefined, admit: () => Promise<T | 'full'>): Promise<T> {
    return new Promise((resolve, reject) => {
      const attempt = async (): Promise<boolean> => {
        try {
          const answer = await admit();
          if (answer === 'full') return false;
          resolve(answer);
        } catch (error) {
          reject(error);
        }
        ticket.wants?.delete(branch);
        return true;
      };
      this.#waiters.push({ ticket, branch, attempt });
      this.turn();
    });
  }

  /** Call it whenever something has changed that a waiter may be waiting for. */
  turn(): void {
    this.#again = true;
    if (!this.#turning) void this.#letThrough();
  }

  async #letThrough(): Promise<void> {
    this.#turning = true;
    clearTimeout(this.#timer);
    while (this.#again) {
      this.#again = false;
      this.#waiters.sort(({ ticket: a }, { ticket: b }) => a.priority - b.priority || a.number - b.number);
      const next = this.#waiters.find((waiter) => !this.#mustYield(waiter));
      if (!next || !(await next.attempt())) continue;
      this.#waiters = this.#waiters.filter((waiter) => waiter !== next);
      this.#again = true;
      // The store answers at once, so a long line would keep the process from everything else.
      await setImmediate();
    }
    if (this.#waiters.length > 0) this.#timer = setTimeout(() => this.turn(), ASK_AGAIN_MS);
    this.#turning = false;
  }

  /** A loop that goes first may still be finding its work, or may have work waiting on the same branch. */
  #mustYield({ ticket, branch }: Waiter): boolean {
    if (!ticket.competes) return false;
    return [...this.#tickets].some(
      ({ priority, competes, wants, number }) =>
        competes &&
        priority < ticket.priority &&
        (wants ? branch !== undefined && wants.has(branch) : number < ticket.number),
    );
  }
}
