// One repository on GitHub: conditional and paged reads, writes, and both kinds of rate limit.
import { Octokit } from '@octokit/core';
import { retry } from '@octokit/plugin-retry';
import { throttling } from '@octokit/plugin-throttling';
import { isMarked } from '../../core/forge/markers.ts';
import { errorMessage } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import { ForgeError, RateLimited } from '../errors.ts';
import type { Login, Memo } from './auth.ts';
import type { Post } from './types.ts';

/** A limit that lifts sooner is waited out, and one that lifts later stops all calls until it does. */
const WAITED_S = 20;
const TIMEOUT_MS = 60_000;
/** Sources leave this many calls, or a tenth of a small allowance, for actions and for the user. */
const RESERVE = 50;
const MOST_PAGES = 10;
const PAGE_SIZE = 100;
const LOG_BYTES = 2_000_000;

type Query = Record<string, string | number | undefined>;
type Headers = Record<string, string | number | undefined>;

interface Page<T> {
  etag?: string;
  data: T;
  /** Undefined for a page that was kept: its tag covers what is on it, and not whether another has come after it. */
  more?: boolean;
}

export interface Paging<Entry> {
  /** The list's key, where the answer is an object. */
  key?: string;
  /** In a sorted list, the first entry that is not wanted. */
  until?(entry: Entry): boolean;
  /** Or the last that is. */
  through?(entry: Entry): boolean;
}

export class GitHub {
  readonly fullName: string;
  readonly owner: string;
  readonly memo: Memo;
  /** What a reader had to do without and why, by whom or what it concerns. Whoever asked tells the user. */
  readonly gaps = new Map<string, string>();
  readonly #octokit: Octokit;
  readonly #root: string;
  /** It may use the reserve. */
  readonly #urgent: boolean;
  readonly #beforeWrite?: () => Promise<void>;

  constructor({ api, token, owner, name }: Login, memo: Memo, urgent: boolean, beforeWrite?: () => Promise<void>) {
    this.fullName = `${owner}/${name}`;
    this.owner = owner;
    this.memo = memo;
    this.#urgent = urgent;
    this.#beforeWrite = beforeWrite;
    this.#root = `/repos/${owner}/${name}`;
    const waits = (seconds: number, _options: unknown, _octokit: unknown, tries: number): boolean =>
      seconds <= WAITED_S && tries < 2;
    const quiet = (): void => {};
    this.#octokit = new (Octokit.plugin(throttling, retry))({
      auth: token,
      baseUrl: api,
      userAgent: 'pawl',
      log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
      throttle: { onRateLimit: waits, onSecondaryRateLimit: waits },
      retry: { retries: 2, doNotRetry: [400, 401, 403, 404, 405, 409, 410, 422, 429, 451] },
    });
  }

  /** `path` is below the repository's. */
  async get<T>(path: string, query: Query = {}): Promise<T> {
    return (await this.#page<T>(path, query)).data;
  }

  /** The first thousand entries at most. */
  async list<Entry>(path: string, query: Query = {}, { key, until, through }: Paging<Entry> = {}): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (let page = 1; page <= MOST_PAGES; page++) {
      const { data, more } = await this.#page<Record<string, Entry[]>>(path, { ...query, per_page: PAGE_SIZE, page });
      const some = key ? data[key] : data;
      if (!Array.isArray(some)) throw new ForgeError(`GitHub’s answer for ${this.#root}${path} is not a list.`);
      const end = some.findIndex((entry) => until?.(entry) || through?.(entry));
      entries.push(...(end === -1 ? some : some.slice(0, through ? end + 1 : end)));
      if (!(more ?? some.length === PAGE_SIZE) || end !== -1) break;
    }
    return entries;
  }

  /** Never sent twice, unless GitHub turned it away for a rate limit. */
  async write<T>(method: 'POST' | 'PATCH' | 'PUT', path: string, body: object = {}): Promise<T> {
    const { data } = await this.#request(method, path, { data: body }, { retries: 0 });
    const author = method === 'POST' && isMarked(body) && (data as Post).user?.login;
    if (author) await this.memo.set(`author ${author}`, true);
    return data as T;
  }

  /** Whether pawl has posted under this login, which need not have write access. */
  async hasPostedAs(login: string): Promise<boolean> {
    return (await this.memo.get<boolean>(`author ${login}`)) ?? false;
  }

  /** The end of a job's log. */
  async log(job: number): Promise<string> {
    const { data } = await this.#request('GET', `/actions/jobs/${job}/logs`, {}, { parseSuccessResponseBody: false });
    let kept = Buffer.alloc(0);
    try {
      for await (const chunk of (data ?? []) as AsyncIterable<Uint8Array>)
        kept = Buffer.concat([kept, chunk]).subarray(-LOG_BYTES);
    } catch (error) {
      throw new ForgeError(`The log of job ${job} broke off: ${errorMessage(error)}`);
    }
    return kept.toString();
  }

  async #page<T>(path: string, query: Query): Promise<Page<T>> {
    const key = `${path} ${JSON.stringify(query)}`;
    const known = await this.memo.get<Page<T>>(key);
    const answer = await this.#request('GET', path, {
      ...query,
      headers: known?.etag ? { 'if-none-match': known.etag } : {},
    });
    if (answer.status === 304 && known) return { data: known.data };
    const { etag, link } = answer.headers;
    const page = { etag: etag as string | undefined, data: answer.data as T, more: /rel="next"/.test(String(link)) };
    if (etag) await this.memo.set(key, page);
    return page;
  }

  async #request(
    method: string,
    path: string,
    given: object,
    options: object = {},
  ): Promise<{ status: number; headers: Headers; data: unknown }> {
    for (const kind of this.#urgent ? (['limit'] as const) : (['limit', 'reserve'] as const)) {
      const until = await this.memo.get<number>(kind);
      if (until && until > Date.now()) throw new RateLimited(until, kind === 'reserve');
    }
    const timed: typeof fetch = async (url, init) => {
      // Only here, since a write may have waited long in Octokit's queue.
      if (method !== 'GET') await this.#beforeWrite?.();
      return fetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) });
    };
    try {
      const request = { fetch: timed, ...options };
      const answer = await this.#octokit.request({ method, url: this.#root + path, ...given, request } as never);
      await this.#mind(answer.headers);
      return answer;
    } catch (error) {
      const { status, response } = error as { status?: number; response?: { headers: Headers } };
      if (status === 304) return { status, headers: {}, data: undefined };
      const until = limitIn(status, response?.headers ?? {}, errorMessage(error));
      if (until === undefined) throw this.#explained(error, `${method} ${this.#root}${path}`, response && status);
      await this.memo.set('limit', until);
      throw new RateLimited(until, false);
    }
  }

  async #mind(headers: Headers): Promise<void> {
    const [left, all, reset] = ['remaining', 'limit', 'reset'].map((name) =>
      Number(headers[`x-ratelimit-${name}`]),
    ) as [number, number, number];
    const soon = reset * 1000 - Date.now() <= WAITED_S * 1000;
    if (left <= Math.min(RESERVE, all / 10) && !soon)
      await this.memo.set(left === 0 ? 'limit' : 'reserve', reset * 1000 + 1000);
  }

  #explained(error: unknown, call: string, status: number | undefined): ForgeError {
    const said = oneLine(errorMessage(error).replace(/ - https:\/\/docs\.github\.com\S*/, ''), 300);
    if (status === undefined) return new ForgeError(`GitHub could not be reached for ${call}: ${said}`);
    const hints: Record<number, string> = {
      401: ' The token is wrong or has expired.',
      403: ' The token may lack a permission.',
      404: ` Check that the token can see ${this.fullName}.`,
    };
    return new ForgeError(
      `GitHub answered ${status} to ${call}: ${said.replace(/\.?$/, '.')}${hints[status] ?? ''}`,
      status,
    );
  }
}

/** As GitHub documents it: `retry-after` first, then the reset of a used-up allowance, and otherwise a minute. */
function limitIn(status: number | undefined, headers: Headers, message: string): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  if (Number(headers['retry-after']) > 0) return Date.now() + Number(headers['retry-after']) * 1000;
  if (String(headers['x-ratelimit-remaining']) === '0')
    return Math.max(Date.now(), Number(headers['x-ratelimit-reset']) * 1000 || Date.now() + 60_000) + 1000;
  return status === 429 || /rate limit/i.test(message) ? Date.now() + 60_000 : undefined;
}
