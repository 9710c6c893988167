// Tells open pages what has changed. Any process may write the store, so it is looked at, and only while somebody listens.
import { setTimeout as sleep } from 'node:timers/promises';
import { liveCard } from '../loops/board.ts';
import type { Project } from '../loops/project.ts';
import { cardsChangedSince } from '../store/tables/cards.ts';
import { stampOfLoops } from '../store/tables/loops.ts';

const LOOK_MS = 400;
/** A write may be stamped this long before it can be read. */
const SLACK_MS = 5000;

export interface Change {
  /** The ids of the runs that have changed, printed something or died. */
  runs: string[];
  loops: boolean;
}

type Listener = (change: Change) => void;

export class Feed {
  readonly #project: Project;
  readonly #listeners = new Set<Listener>();
  #stamps = new Map<string, string>();
  #loops = '';
  #lookedAt = 0;
  #first?: Promise<unknown>;

  constructor(project: Project) {
    this.#project = project;
  }

  /** Every change from its return on reaches `listener`, until the function that it returns is called. */
  async join(listener: Listener): Promise<() => void> {
    this.#listeners.add(listener);
    if (!this.#first) {
      this.#lookedAt = Date.now();
      this.#first = this.#look().catch(() => {});
      void this.#first.then(() => this.#watch());
    }
    await this.#first;
    return (): void => void this.#listeners.delete(listener);
  }

  async #watch(): Promise<void> {
    while (this.#listeners.size > 0) {
      await sleep(LOOK_MS, undefined, { ref: false });
      // A fault of the store shows in the page's own requests, and may pass.
      const change = await this.#look().catch(() => undefined);
      if (change && (change.loops || change.runs.length > 0)) for (const listener of this.#listeners) listener(change);
    }
    this.#first = undefined;
  }

  async #look(): Promise<Change> {
    const { store, id: project, catalog } = this.#project;
    const now = Date.now();
    const [changed, loops] = await store.withRetry(
      async (db) =>
        [
          await cardsChangedSince(db, Math.min(now, this.#lookedAt) - SLACK_MS),
          await stampOfLoops(db, project),
        ] as const,
    );
    const stamps = new Map<string, string>();
    for (const stored of changed) stamps.set(stored.id, JSON.stringify(await liveCard(this.#project, stored)));
    const files = catalog.all.map(({ stamp }) => stamp).join();
    const change = {
      runs: [...stamps].filter(([id, stamp]) => this.#stamps.get(id) !== stamp).map(([id]) => id),
      loops: loops + files !== this.#loops,
    };
    this.#stamps = stamps;
    this.#loops = loops + files;
    this.#lookedAt = now;
    return change;
  }
}
