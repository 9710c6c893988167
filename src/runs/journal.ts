import type { JournalEntry, RunEvent } from '../core/journal/events.ts';
import type { RunState } from '../core/journal/state.ts';
import { apply, fold } from '../core/run/fold.ts';
import { InputError } from '../core/shared/errors.ts';
import { oneLine } from '../core/shared/text.ts';
import type { Store } from '../store/store.ts';
import { type Driver, Fenced } from '../store/tables/leases.ts';

export function noSuchRun(id: string): InputError {
  return new InputError(`There is no run "${oneLine(id, 80)}". To list the runs: pawl runs`, { code: 'no-such-run' });
}

/**
 * A run's journal, open for writing. An event changes `state` at once, so that a rule can act on it, and reaches the
 * store with the next `flush`. Events that other processes append are folded in, in the store's order.
 */
export class Journal {
  /** Gives the run's working time. Only the process that drives the run sets it. */
  workedMs = (): number => this.state.time.workedMs;
  onEntry?: (entry: JournalEntry) => void;
  readonly #store: Store;
  readonly #owner?: Driver;
  #state: RunState;
  #stored: { state: RunState; length: number };
  #pending: JournalEntry[] = [];
  #queue: Promise<void> = Promise.resolve();

  private constructor(store: Store, entries: JournalEntry[], owner?: Driver) {
    this.#owner = owner;
    this.#store = store;
    this.#state = fold(entries);
    this.#stored = { state: this.#state, length: entries.length };
  }

  /** With `owner`, writing fails once another process has taken the run. */
  static async open(store: Store, id: string, owner?: Driver): Promise<Journal> {
    const entries = await store.entries(id);
    if (entries.length === 0) throw noSuchRun(id);
    return new Journal(store, entries, owner);
  }

  get state(): RunState {
    return this.#state;
  }

  /** How many entries are stored. */
  get position(): number {
    return this.#stored.length;
  }

  /** Whether the run is known to have gone to another process. */
  get fenced(): boolean {
    return this.#owner !== undefined && this.#store.isReplaced(this.#owner);
  }

  /** Call this right before an effect outside the store. Do not use the store in between, since that can block. */
  async requireOwner(): Promise<void> {
    if (!this.#owner || !(await this.#store.confirm(this.#state.id, this.#owner))) throw new Fenced(this.#state.id);
  }

  emit(event: RunEvent): void {
    const entry = { ...event, at: Date.now(), workedMs: Math.round(this.workedMs()) };
    this.#pending.push(entry);
    this.#state = apply(this.#state, entry);
    this.onEntry?.(entry);
  }

  /** Emits the events and stores them. */
  append(events: readonly RunEvent[]): Promise<void> {
    for (const event of events) this.emit(event);
    return this.flush();
  }

  flush(): Promise<void> {
    return this.#inTurn(async () => {
      while (this.#pending.length > 0) {
        const entries = [...this.#pending];
        const state = this.#state;
        if (await this.#store.append(this.#stored.length, entries, state, this.#owner)) {
          this.#stored = { state, length: this.#stored.length + entries.length };
          this.#pending.splice(0, entries.length);
        } else await this.#catchUp();
      }
    });
  }

  /** Reads the events that other processes have appended. */
  refresh(): Promise<void> {
    return this.#inTurn(() => this.#catchUp());
  }

  async #catchUp(): Promise<void> {
    const theirs = await this.#store.entries(this.#state.id, this.#stored.length);
    if (theirs.length === 0) return;
    this.#stored = { state: theirs.reduce(apply, this.#stored.state), length: this.#stored.length + theirs.length };
    // If the reply to a write was lost, the first of the new entries are this process's own.
    const own = theirs.findIndex((entry, at) => JSON.stringify(entry) !== JSON.stringify(this.#pending[at]));
    const news = own === -1 ? [] : theirs.slice(own);
    this.#pending.splice(0, theirs.length - news.length);
    this.#state = this.#pending.reduce(apply, this.#stored.state);
    for (const entry of news) this.onEntry?.(entry);
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const turn = this.#queue.then(work);
    // The caller gets the failure. The next piece of work in the queue is not affected.
    this.#queue = turn.catch(() => {});
    return turn;
  }
}
