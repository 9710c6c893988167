// HTTP requests for one repository on GitHub: conditional and paged reads, writes, and both kinds of rate limit.

import { createHash } from 'node:crypto';
import { Octokit } from '@octokit/core';
import { retry } from '@octokit/plugin-retry';
import { throttling } from '@octokit/plugin-throttling';
import { errorMessage } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import { prefixedCache } from '../cache.ts';
import { ForgeError, ListTooLong, RateLimited } from '../errors.ts';
import type { ForgeFetch } from '../fetch.ts';
import type { ForgeCache, ForgeOptions } from '../forge.ts';
import type { GitHubLogin } from './auth.ts';
import { type GraphqlAnswer, graphqlAddress, readGraphqlError } from './graphql.ts';

/** pawl waits for a rate limit that lifts within this time. A longer limit makes all requests fail until it lifts. */
const MAX_WAIT_SECONDS = 20;
const TIMEOUT_MS = 60_000;
/** Sources leave this many requests, or a tenth of a small allowance, for actions and for the user. */
const RESERVE = 50;
const PAGE_SIZE = 100;
const MAX_SAMPLE_ENTRIES = 1000;
/** Keeps a single list from using up the rate limit. */
const MAX_LIST_ENTRIES = 10_000;
const LOG_BYTES = 2_000_000;

export const NEWEST_FIRST = { sort: 'updated', direction: 'desc' } as const;

export type Query = Record<string, string | number | undefined>;
type ResponseHeaders = Record<string, string | number | undefined>;

/** `limit` stops all requests, and `reserve` only those that may not use the reserve. GraphQL has a limit of its own. */
type LimitKind = 'limit' | 'reserve' | 'graphql';

interface Answer {
  status: number;
  headers: ResponseHeaders;
  data: unknown;
}

interface Page<T> {
  etag?: string;
  data: T;
  /** Whether a next page exists. Undefined for a page from the cache, since the ETag covers only the page's entries. */
  more?: boolean;
}

interface Paging<Entry> {
  /** The field that holds the list, if the answer is an object. */
  key?: string;
  /** For a sorted list: true for the first entry that is not wanted. */
  stopBefore?(entry: Entry): boolean;
  /** For a sorted list: true for the last entry that is wanted. */
  stopAfter?(entry: Entry): boolean;
}

/** Every `path` is relative to the repository's address in the API. */
export class GitHubClient {
  readonly repository: string;
  readonly cache: ForgeCache;
  readonly omissions = new Map<string, string>();
  readonly #octokit: Octokit;
  /** Without the throttle, which takes every query for a write and so sends one in a second. */
  readonly #graphqlOctokit: Octokit;
  readonly #login: GitHubLogin;
  readonly #root: string;
  readonly #options: ForgeOptions;
  /** Names the token in the cache, because rate limits belong to the token and not to the repository. */
  readonly #account: string;

  constructor(login: GitHubLogin, options: ForgeOptions) {
    const { api, token, owner, name } = login;
    this.#login = login;
    this.repository = `${owner}/${name}`;
    this.#root = `/repos/${owner}/${name}`;
    this.#options = options;
    this.#account = createHash('sha256').update(`${api} ${token}`).digest('hex').slice(0, 12);
    // Tokens can share cached answers: an answer is only reused when GitHub says that it is current for the token that asks.
    this.cache = prefixedCache(options.cache, `${api}/${this.repository}`);
    const shouldWait = (seconds: number, _options: unknown, _octokit: unknown, tries: number): boolean =>
      seconds <= MAX_WAIT_SECONDS && tries < 2;
    const quiet = (): void => {};
    const settings = {
      auth: token,
      baseUrl: api,
      userAgent: 'pawl',
      log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
      throttle: { onRateLimit: shouldWait, onSecondaryRateLimit: shouldWait },
      retry: { retries: 2, doNotRetry: [400, 401, 403, 404, 405, 409, 410, 422, 429, 451] },
    };
    this.#octokit = new (Octokit.plugin(throttling, retry))(settings);
    this.#graphqlOctokit = new (Octokit.plugin(retry))(settings);
  }

  async get<T>(path: string, query: Query = {}): Promise<T> {
    const page = await this.#readPage<T>(path, query);
    return page.data;
  }

  /** Never from the cache, since a cached answer has no headers. */
  async getWithHeaders<T>(path: string): Promise<{ data: T; headers: ResponseHeaders }> {
    const { data, headers } = await this.#request('GET', path, {});
    return { data: data as T, headers };
  }

  /** A GraphQL query for `repository(owner: $owner, name: $name) { pullRequest }`. Returns that pull request. */
  async queryPull<T>(query: string, variables: object): Promise<T> {
    const { owner, name } = this.#login;
    const data = await this.#graphql<{ repository: { pullRequest: T } }>(query, { owner, name, ...variables }, false);
    return data.repository.pullRequest;
  }

  /** A write through GraphQL. */
  async mutate(mutation: string, variables: object): Promise<void> {
    await this.#graphql(mutation, variables, true);
  }

  /** Returns every entry, or throws `ListTooLong`. `key` is the field that holds the list, if the answer is an object. */
  async listAll<Entry>(path: string, query: Query = {}, key?: string): Promise<Entry[]> {
    const { entries, isCut } = await this.#readList<Entry>(path, query, { key }, MAX_LIST_ENTRIES);
    if (isCut) {
      throw new ListTooLong(
        `GitHub’s list ${this.#root}${path} has more than ${MAX_LIST_ENTRIES} entries. pawl needs the whole list, and reads no more than that.`,
      );
    }
    return entries;
  }

  /** The start of a list that is sorted newest first. If wanted entries are left out, `omissions` says so, under `what`. */
  async sample<Entry>(path: string, query: Query, paging: Paging<Entry> & { what: string }): Promise<Entry[]> {
    const { entries, isCut } = await this.#readList(path, query, paging, MAX_SAMPLE_ENTRIES);
    if (isCut) this.omissions.set(paging.what, `pawl read only the latest ${MAX_SAMPLE_ENTRIES} ${paging.what}.`);
    return entries;
  }

  /** The start of a list that has no useful order. If entries are left out, `omissions` says so, under `what`. */
  async listFirst<Entry>(path: string, what: string): Promise<Entry[]> {
    const { entries, isCut } = await this.#readList<Entry>(path, {}, {}, MAX_SAMPLE_ENTRIES);
    if (isCut) this.omissions.set(what, `pawl read only the first ${MAX_SAMPLE_ENTRIES} ${what}.`);
    return entries;
  }

  /** A write is never sent twice, unless GitHub rejected it because of a rate limit. */
  async write<T>(method: 'POST' | 'PATCH' | 'PUT', path: string, body: object = {}): Promise<T> {
    const { data } = await this.#request(method, path, { data: body }, { retries: 0 });
    return data as T;
  }

  async readLogTail(job: number): Promise<string> {
    const { data } = await this.#request('GET', `/actions/jobs/${job}/logs`, {}, { parseSuccessResponseBody: false });
    let tail = Buffer.alloc(0);
    try {
      for await (const chunk of (data ?? []) as AsyncIterable<Uint8Array>)
        tail = Buffer.concat([tail, chunk]).subarray(-LOG_BYTES);
    } catch (error) {
      throw new ForgeError(`The log of job ${job} broke off: ${errorMessage(error)}`);
    }
    return tail.toString();
  }

  /** Reads up to one page beyond `limit`, to tell a list that is cut from a list of exactly that length. */
  async #readList<Entry>(
    path: string,
    query: Query,
    { key, stopBefore, stopAfter }: Paging<Entry>,
    limit: number,
  ): Promise<{ entries: Entry[]; isCut: boolean }> {
    const entries: Entry[] = [];
    for (let page = 1; ; page++) {
      const { onPage, hasNextPage, total } = await this.#readListPage<Entry>(path, query, page, key);
      for (const entry of onPage) {
        if (stopBefore?.(entry)) return { entries, isCut: false };
        if (entries.length === limit) return { entries, isCut: true };
        entries.push(entry);
        if (stopAfter?.(entry)) return { entries, isCut: false };
      }
      // GitHub itself ends a filtered list of workflow runs after 1,000 entries. Only the total shows that.
      if (!hasNextPage) return { entries, isCut: entries.length === limit && total > limit };
    }
  }

  async #readListPage<Entry>(
    path: string,
    query: Query,
    page: number,
    key: string | undefined,
  ): Promise<{ onPage: Entry[]; hasNextPage: boolean; total: number }> {
    const { data, more } = await this.#readPage<Record<string, unknown>>(path, { ...query, per_page: PAGE_SIZE, page });
    const onPage = key ? data[key] : data;
    if (!Array.isArray(onPage)) throw new ForgeError(`GitHub’s answer for ${this.#root}${path} is not a list.`);
    const hasNextPage = onPage.length > 0 && (more ?? onPage.length === PAGE_SIZE);
    return { onPage, hasNextPage, total: Number(data.total_count ?? 0) };
  }

  async #readPage<T>(path: string, query: Query): Promise<Page<T>> {
    const key = `${path} ${JSON.stringify(query)}`;
    const cached = await this.cache.get<Page<T>>(key);
    const headers = cached?.etag ? { 'if-none-match': cached.etag } : {};
    const answer = await this.#request('GET', path, { ...query, headers });
    if (answer.status === 304 && cached) return { data: cached.data };
    const { etag, link } = answer.headers;
    const page = { etag: etag as string | undefined, data: answer.data as T, more: /rel="next"/.test(String(link)) };
    if (etag) await this.cache.set(key, page);
    return page;
  }

  async #request(method: string, path: string, parameters: object, options: object = {}): Promise<Answer> {
    await this.#throwIfLimited('limit');
    if (!this.#options.mayUseReserve) await this.#throwIfLimited('reserve');
    try {
      const request = { fetch: this.#fetchFor(method !== 'GET'), ...options };
      const answer = await this.#octokit.request({ method, url: this.#root + path, ...parameters, request } as never);
      await this.#recordLowAllowance(answer.headers);
      return answer;
    } catch (error) {
      if ((error as Partial<Answer>).status === 304) return { status: 304, headers: {}, data: undefined };
      throw await this.#explainFailure(error, `${method} ${this.#root}${path}`, 'limit');
    }
  }

  async #graphql<T>(query: string, variables: object, isWrite: boolean): Promise<T> {
    await this.#throwIfLimited('limit');
    await this.#throwIfLimited('graphql');
    try {
      const request = { fetch: this.#fetchFor(isWrite), ...(isWrite && { retries: 0 }) };
      const url = graphqlAddress(this.#login.api);
      const response = await this.#graphqlOctokit.request({ method: 'POST', url, data: { query, variables }, request });
      const answer: GraphqlAnswer<T> = response.data ?? {};
      const failure = readGraphqlError(answer);
      if (failure) throw Object.assign(new Error(failure.message), { status: failure.status, response });
      return answer.data as T;
    } catch (error) {
      throw await this.#explainFailure(error, `a GraphQL request about ${this.repository}`, 'graphql');
    }
  }

  #fetchFor(isWrite: boolean): ForgeFetch {
    return async (url, init): Promise<Response> => {
      // This is called as late as possible, since a write may have waited for a long time in Octokit's queue.
      if (isWrite) await this.#options.beforeWrite?.();
      return this.#login.fetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) });
    };
  }

  /** If the request met a rate limit, that is recorded as a limit of this kind. */
  async #explainFailure(error: unknown, call: string, kind: LimitKind): Promise<ForgeError> {
    const { status, response } = error as { status?: number; response?: { headers: ResponseHeaders } };
    const until = readLimitEnd(status, response?.headers ?? {}, errorMessage(error));
    if (until === undefined) return this.#toForgeError(error, call, response && status);
    await this.#recordLimit(kind, until);
    return new RateLimited('GitHub', until, false);
  }

  async #throwIfLimited(kind: LimitKind): Promise<void> {
    const until = await this.#options.cache.get<number>(`${kind} ${this.#account}`);
    if (until && until > Date.now()) throw new RateLimited('GitHub', until, kind === 'reserve');
  }

  #recordLimit(kind: LimitKind, until: number): Promise<void> {
    return this.#options.cache.set(`${kind} ${this.#account}`, until);
  }

  async #recordLowAllowance(headers: ResponseHeaders): Promise<void> {
    const remaining = Number(headers['x-ratelimit-remaining']);
    const allowance = Number(headers['x-ratelimit-limit']);
    const resetAt = Number(headers['x-ratelimit-reset']) * 1000;
    const resetsSoon = resetAt - Date.now() <= MAX_WAIT_SECONDS * 1000;
    if (remaining <= Math.min(RESERVE, allowance / 10) && !resetsSoon)
      await this.#recordLimit(remaining === 0 ? 'limit' : 'reserve', resetAt + 1000);
  }

  #toForgeError(error: unknown, call: string, status: number | undefined): ForgeError {
    const message = oneLine(errorMessage(error).replace(/ - https:\/\/docs\.github\.com\S*/, ''), 300);
    if (status === undefined) return new ForgeError(`GitHub could not be reached for ${call}: ${message}`);
    const hints: Record<number, string> = {
      401: ' The token is wrong or has expired.',
      403: ' The token may lack a permission.',
      404: ` Check that the token can see ${this.repository}.`,
    };
    const sentence = message.replace(/\.?$/, '.');
    return new ForgeError(`GitHub answered ${status} to ${call}: ${sentence}${hints[status] ?? ''}`, status);
  }
}

/**
 * When the rate limit ends, or undefined if the answer is not about a rate limit. The order is the one that GitHub
 * documents: `retry-after`, then the reset of a used-up allowance, and otherwise one minute.
 */
function readLimitEnd(status: number | undefined, headers: ResponseHeaders, message: string): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const now = Date.now();
  const inOneMinute = now + 60_000;
  const retryAfter = Number(headers['retry-after']);
  if (retryAfter > 0) return now + retryAfter * 1000;
  if (String(headers['x-ratelimit-remaining']) === '0') {
    const resetAt = Number(headers['x-ratelimit-reset']) * 1000 || inOneMinute;
    return Math.max(now, resetAt) + 1000;
  }
  return status === 429 || /rate limit/i.test(message) ? inOneMinute : undefined;
}
