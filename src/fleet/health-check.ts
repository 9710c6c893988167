// Tracks whether a worker can reach the database and Temporal. While it cannot, its runs must not spend money.
import { setTimeout as sleep } from 'node:timers/promises';

/** Failures in a row after which a server counts as unreachable. A single failure may only be a stale connection. */
const MAX_FAILURES = 2;

export class HealthCheck {
  readonly #silenceMs: number;
  readonly #servers = new Map<string, { succeededAt: number; failures: number }>();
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
  get unreachable(): string | undefined {
    const now = performance.now();
    for (const [name, { succeededAt, failures }] of this.#servers) {
      if (failures >= MAX_FAILURES || now - succeededAt > this.#silenceMs) return name;
    }
    return undefined;
  }

  /**
   * Waits for the running probes. A probe that retries on a closed connection throws where nothing can catch the error.
   */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all(this.#watches);
  }

  async #watch(name: string, probe: () => Promise<void>): Promise<void> {
    const server = { succeededAt: performance.now(), failures: 0 };
    this.#servers.set(name, server);
    while (!this.#closing.signal.aborted) {
      const began = performance.now();
      try {
        await probe();
        server.succeededAt = began;
        server.failures = 0;
      } catch {
        server.failures++;
      }
      await sleep(Math.min(500, this.#silenceMs / 8));
    }
  }
}
