// Whether a worker can reach the database and Temporal. While it cannot, nothing may spend.
import { setTimeout as sleep } from 'node:timers/promises';

/** One failure may be a connection that had gone stale. */
const FAILURES = 2;

export class HealthCheck {
  readonly #silenceMs: number;
  readonly #seen = new Map<string, { at: number; failures: number }>();
  readonly #closing = new AbortController();
  readonly #watches: Promise<void>[];

  /** Each probe is tried again and again. One that is silent for `silenceMs` counts as away, as after a freeze. */
  constructor(probes: Record<string, () => Promise<void>>, silenceMs: number) {
    this.#silenceMs = silenceMs;
    this.#watches = Object.entries(probes).map(([name, probe]) => this.#watch(name, probe));
  }

  /** What is away, if anything. */
  get away(): string | undefined {
    const now = performance.now();
    return [...this.#seen].find(([, { at, failures }]) => failures >= FAILURES || now - at > this.#silenceMs)?.[0];
  }

  /** Waits for the probes in hand: one that is tried again on a closed connection throws where nothing can catch it. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all(this.#watches);
  }

  async #watch(name: string, probe: () => Promise<void>): Promise<void> {
    const seen = { at: performance.now(), failures: 0 };
    this.#seen.set(name, seen);
    while (!this.#closing.signal.aborted) {
      const began = performance.now();
      await probe().then(
        () => Object.assign(seen, { at: began, failures: 0 }),
        () => seen.failures++,
      );
      await sleep(Math.min(500, this.#silenceMs / 8));
    }
  }
}
