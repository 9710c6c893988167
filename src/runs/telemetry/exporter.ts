// Sends spans in the background. The SDK's exporters cannot be cancelled, and their retries keep a process alive.
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import type { Resource } from '@opentelemetry/resources';
import { errorMessage } from '../../core/shared/errors.ts';
import type { Env } from '../../process/which.ts';
import { encode, readResource } from './encode.ts';
import { type Receiver, readReceiver, type SendFailure } from './endpoint.ts';
import { postGrpc } from './grpc.ts';
import { postHttp } from './http.ts';
import type { TraceSpan } from './span.ts';

const BATCH = 512;
const MOST_WAITING = 2048;
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;
/** The longest time by which a receiver can delay the end of a run. */
const CLOSING_MS = 2000;
/**
 * Only these errors are retried. After any other, the receiver may already have the spans, and would get them twice.
 */
const NEVER_ARRIVED = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'ENETUNREACH', 'EHOSTUNREACH']);

export class SpanExporter {
  readonly #receiver: Receiver;
  readonly #resource: Resource;
  readonly #onLoss: (why: string) => void;
  readonly #waiting: TraceSpan[] = [];
  readonly #closing = new AbortController();
  #request?: AbortController;
  #sending?: Promise<void>;
  #givenUp = false;

  constructor(env: Env, onLoss: (why: string) => void) {
    this.#receiver = readReceiver(env);
    this.#resource = readResource(env);
    this.#onLoss = onLoss;
  }

  add(spans: TraceSpan[]): void {
    this.#waiting.push(...spans);
    const dropped = this.#waiting.splice(MOST_WAITING);
    if (dropped.length > 0) this.#lose('too many were waiting');
    if (this.#waiting.length > 0) this.#sending ??= this.#sendAll();
  }

  /** Tries once more to send the waiting spans. */
  async close(): Promise<void> {
    this.#closing.abort();
    const deadline = setTimeout(() => {
      this.#givenUp = true;
      this.#request?.abort();
    }, CLOSING_MS);
    await this.#sending;
    clearTimeout(deadline);
  }

  async #sendAll(): Promise<void> {
    const { signal } = this.#closing;
    let pauseMs = FIRST_PAUSE_MS;
    while (this.#waiting.length > 0 && !this.#givenUp) {
      const batch = this.#waiting.slice(0, BATCH);
      const lastTry = signal.aborted;
      const failure = await this.#post(batch);
      if (failure?.retry && !lastTry) {
        await sleep(pauseMs, undefined, { signal }).catch(() => {});
        pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS);
        continue;
      }
      this.#waiting.splice(0, batch.length);
      if (failure) this.#lose(failure.why);
    }
    if (this.#waiting.length > 0) this.#lose('no answer in time');
    this.#sending = undefined;
  }

  async #post(spans: TraceSpan[]): Promise<SendFailure | undefined> {
    const { protocol, gzip, timeoutMs } = this.#receiver;
    const request = new AbortController();
    this.#request = request;
    const timer = setTimeout(() => request.abort(), timeoutMs);
    try {
      const body = encode(spans, this.#resource, protocol);
      const post = protocol === 'grpc' ? postGrpc : postHttp;
      return await post(this.#receiver, gzip ? gzipSync(body) : body, request.signal);
    } catch (error) {
      if (request.signal.aborted) return { why: 'no answer in time', retry: false };
      const { code = errorMessage(error) } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
      return { why: code, retry: NEVER_ARRIVED.has(code) };
    } finally {
      clearTimeout(timer);
    }
  }

  #lose(why: string): void {
    this.#onLoss(`${this.#receiver.url.origin} did not take them (${why})`);
  }
}
