// Tracks whether a worker can reach the database and Temporal. While it cannot, its runs must not spend money.
import { setTimeout as sleep } from 'node:timers/promises';

/** Failures in a row after which a server counts as unreachable. A single failure may only be a stale connection. */
const FAILURES = 2;

export class HealthCheck {
  readonly #silenceMs: number;
  readonly #seen = new Map<string, { at: number; failures: number }>();
  readonly #closing = new AbortController();
  readonly #watches: Promise<void>[];

  /**
   * Repeats each probe until `close`. A server also counts as unreachable when its probe has not succeeded for
   * `silenceMs`, as happens after the worker was frozen.
   */
  constructor(probes: Record<string, () => Promise<void>>, silenceMs: number) {
    this.#silenceMs = silenceMs;
    this.#watches = Object.entries(probes).map(([name, probe]) => this.#watch(name, probe));
  }

  /** The name of a server that is unreachable, if there is one. */
  get away(): string | undefined {
    const now = performance.now();
    return [...this.#seen].find(([, { at, failures }]) => failures >= FAILURES || now - at > this.#silenceMs)?.[0];
  }

  /**
   * Waits for the running probes. A probe that retries on a closed connection throws where nothing can catch the error.
   */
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
