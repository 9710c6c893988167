// HTTP requests for one repository on Gitea.

import { errorMessage } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import { prefixedCache } from '../cache.ts';
import { ForgeError, ListTooLong, RateLimited } from '../errors.ts';
import { createFetch } from '../fetch.ts';
import type { ForgeCache, ForgeOptions } from '../forge.ts';
import type { GiteaLogin } from './auth.ts';

const TIMEOUT_MS = 60_000;
/** A server gives no more than this by default, and may be set to give fewer. */
const PAGE_SIZE = 50;
const MAX_SAMPLE_ENTRIES = 1000;
const MAX_LIST_ENTRIES = 10_000;

export type Query = Record<string, string | number | boolean | undefined>;

/** A `path` is relative to the repository's address in the API. With two slashes in front, it is relative to the API's root. */
export class GiteaClient {
  readonly repository: string;
  readonly cache: ForgeCache;
  readonly omissions = new Map<string, string>();
  readonly #login: GiteaLogin;
  readonly #options: ForgeOptions;

  constructor(login: GiteaLogin, options: ForgeOptions) {
    this.repository = `${login.owner}/${login.name}`;
    this.#login = login;
    this.#options = options;
    this.cache = prefixedCache(options.cache, `${login.api}/${this.repository}`);
  }

  async get<T>(path: string, query: Query = {}): Promise<T> {
    return (await this.#request<T>('GET', path, query)).data;
  }

  /** A write is never sent twice. */
  async write<T>(method: 'POST' | 'PATCH', path: string, body: object): Promise<T> {
    return (await this.#request<T>(method, path, {}, body)).data;
  }

  /** Returns every entry, or throws `ListTooLong`. With `stopAfter`, it returns the entries up to the first that matches. */
  async listAll<Entry>(path: string, query: Query = {}, stopAfter?: (entry: Entry) => boolean): Promise<Entry[]> {
    const entries: Entry[] = [];
    for await (const entry of this.#entries<Entry>(path, query)) {
      if (entries.push(entry) > MAX_LIST_ENTRIES)
        throw new ListTooLong(
          `Gitea’s list ${path} has more than ${MAX_LIST_ENTRIES} entries. pawl needs the whole list, and reads no more than that.`,
        );
      if (stopAfter?.(entry)) break;
    }
    return entries;
  }

  /** The start of a list that is sorted newest first. If wanted entries are left out, `omissions` says so, under `what`. */
  async sample<Entry>(
    what: string,
    path: string,
    query: Query,
    stopBefore?: (entry: Entry) => boolean,
  ): Promise<Entry[]> {
    const entries: Entry[] = [];
    for await (const entry of this.#entries<Entry>(path, query)) {
      if (stopBefore?.(entry)) break;
      if (entries.length === MAX_SAMPLE_ENTRIES) {
        this.omissions.set(what, `pawl read only the latest ${MAX_SAMPLE_ENTRIES} ${what}.`);
        break;
      }
      entries.push(entry);
    }
    return entries;
  }

  /** The first `count` entries, whatever the server's page size. */
  listFirst<Entry>(count: number, path: string, query: Query = {}): Promise<Entry[]> {
    let seen = 0;
    return this.listAll<Entry>(path, { limit: Math.min(count, PAGE_SIZE), ...query }, () => ++seen === count);
  }

  /** A short page does not show the end, because the server chooses the size. The total does. */
  async *#entries<Entry>(path: string, query: Query): AsyncGenerator<Entry> {
    for (let page = 1, seen = 0; ; page++) {
      const { data, headers } = await this.#request<Entry[] | null>('GET', path, { limit: PAGE_SIZE, ...query, page });
      const onPage = data ?? [];
      if (!Array.isArray(onPage)) throw new ForgeError(`Gitea’s answer for ${path} is not a list.`);
      yield* onPage;
      seen += onPage.length;
      const total = Number(headers.get('x-total-count') ?? Number.POSITIVE_INFINITY);
      if (onPage.length === 0 || seen >= total) return;
    }
  }

  async #request<T>(method: string, path: string, query: Query, body?: object): Promise<{ data: T; headers: Headers }> {
    const { api, token } = this.#login;
    const until = await this.cache.get<number>('limit');
    if (until && until > Date.now()) throw new RateLimited('Gitea', until, false);
    const fullPath = path.startsWith('//') ? path.slice(1) : `/repos/${this.repository}${path}`;
    const url = new URL(api + fullPath);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) url.searchParams.set(name, String(value));
    if (body) await this.#options.beforeWrite?.();
    const call = `${method} ${fullPath}`;
    let response: Response;
    let text: string;
    try {
      response = await createFetch(this.#login.env)(url, {
        method,
        headers: { authorization: `token ${token}`, 'content-type': 'application/json', 'user-agent': 'pawl' },
        body: body && JSON.stringify(body),
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      text = await response.text();
    } catch (error) {
      throw new ForgeError(`Gitea could not be reached for ${call}: ${errorMessage((error as Error).cause ?? error)}`);
    }
    if (!response.ok) throw await this.#toError(response, text, call);
    try {
      return { data: text ? JSON.parse(text) : null, headers: response.headers };
    } catch {
      throw new ForgeError(`The answer to ${call} is not JSON. Check GITEA_URL.`);
    }
  }

  async #toError({ status, headers }: Response, text: string, call: string): Promise<ForgeError> {
    // Gitea has no rate limit, but a proxy in front of it may.
    if (status === 429) {
      const until = Date.now() + (Number(headers.get('retry-after')) || 60) * 1000;
      await this.cache.set('limit', until);
      return new RateLimited('Gitea', until, false);
    }
    const hints: Record<number, string> = {
      401: ' The token is wrong or has expired.',
      403: ' The token may lack a permission.',
      404: ` Check that the token can see ${this.repository}.`,
    };
    const message = oneLine(/"message":"((?:\\.|[^"\\])*)"/.exec(text)?.[1] ?? '', 300).replace(/\.?$/, '.');
    return new ForgeError(`Gitea answered ${status} to ${call}: ${message}${hints[status] ?? ''}`, status);
  }
}
