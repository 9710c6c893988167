// Tells open boards what has changed. Any process may write to the store, so the feed polls the store, but only while
// it has listeners.

import { setTimeout as sleep } from 'node:timers/promises';
import { readLiveCard } from '../loops/board.ts';
import type { ServedProjects } from '../loops/project.ts';
import { statusFingerprint } from '../loops/status.ts';
import { cardsChangedSince } from '../store/tables/cards.ts';
import { loopsFingerprint } from '../store/tables/loops.ts';

const POLL_MS = 400;
/** A write's timestamp can be this much earlier than the moment when the write becomes visible. */
const COMMIT_DELAY_MS = 5000;

export interface BoardChange {
  /** The ids of the runs that have changed, printed something or died. */
  runs: string[];
  loops: boolean;
}

type Listener = (change: BoardChange) => void;

export class ChangeFeed {
  readonly #projects: ServedProjects;
  readonly #listeners = new Set<Listener>();
  #runStamps = new Map<string, string>();
  #loopsStamp = '';
  #polledAt = 0;
  #firstPoll?: Promise<unknown>;

  constructor(projects: ServedProjects) {
    this.#projects = projects;
  }

  /** Once this has returned, `listener` gets every change. Returns the function that unsubscribes. */
  async subscribe(listener: Listener): Promise<() => void> {
    this.#listeners.add(listener);
    if (!this.#firstPoll) {
      this.#polledAt = Date.now();
      this.#firstPoll = this.#poll().catch(() => {});
      void this.#firstPoll.then(() => this.#watch());
    }
    await this.#firstPoll;
    return (): void => {
      this.#listeners.delete(listener);
    };
  }

  async #watch(): Promise<void> {
    while (this.#listeners.size > 0) {
      await sleep(POLL_MS, undefined, { ref: false });
      // An error from the store may be temporary, and the board's own requests will report it.
      const change = await this.#poll().catch(() => undefined);
      if (!change || (!change.loops && change.runs.length === 0)) continue;
      for (const listener of this.#listeners) listener(change);
    }
    this.#firstPoll = undefined;
  }

  async #poll(): Promise<BoardChange> {
    const [host] = this.#projects;
    const now = Date.now();
    const { changed, loops } = await host.store.withRetry(async (db) => {
      const parts: string[] = [];
      for (const project of this.#projects)
        parts.push(await loopsFingerprint(db, project.id), await statusFingerprint(db, project));
      return {
        changed: await cardsChangedSince(db, Math.min(now, this.#polledAt) - COMMIT_DELAY_MS),
        loops: parts.join(),
      };
    });
    const stamps = new Map<string, string>();
    for (const stored of changed) stamps.set(stored.id, JSON.stringify(await readLiveCard(host, stored)));
    const change = {
      runs: [...stamps].filter(([id, stamp]) => this.#runStamps.get(id) !== stamp).map(([id]) => id),
      loops: loops !== this.#loopsStamp,
    };
    this.#runStamps = stamps;
    this.#loopsStamp = loops;
    this.#polledAt = now;
    return change;
  }
}
