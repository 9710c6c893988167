// The `fetch` for requests to any forge. It uses the proxy variables, and sends a token only to the host that it is for.
import type { Env } from '../process/which.ts';
import { chooseProxy } from './proxy/choose.ts';
import { type OutgoingRequest, sendThroughProxy } from './proxy/send.ts';

export type ForgeFetch = (
  url: string | URL,
  init?: Pick<RequestInit, 'method' | 'headers' | 'signal'> & { body?: string },
) => Promise<Response>;

const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 20;

/** Redirects are followed here, because each host may need another proxy, or none. */
export function createFetch(env: Env): ForgeFetch {
  return async (url, { method = 'GET', headers, body, signal } = {}) => {
    let request: OutgoingRequest = {
      url: new URL(url),
      method,
      headers: new Headers(headers),
      body,
      signal: signal ?? undefined,
    };
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await send(request, env);
      const location = response.headers.get('location');
      if (!location || !REDIRECT_STATUSES.includes(response.status)) return response;
      await response.body?.cancel();
      request = redirect(request, response.status, location);
    }
    throw new Error(`There were more than ${MAX_REDIRECTS} redirects.`);
  };
}

function send(request: OutgoingRequest, env: Env): Promise<Response> {
  const { url, ...init } = request;
  const proxy = chooseProxy(url, env);
  return proxy ? sendThroughProxy(proxy, request) : fetch(url, { ...init, redirect: 'manual' });
}

function redirect(request: OutgoingRequest, status: number, location: string): OutgoingRequest {
  const url = new URL(location, request.url);
  if (!/^https?:$/.test(url.protocol)) throw new Error('It redirects to an address that is not http or https.');
  // Any other redirect turns a write into a read, whose success would look like that of the write.
  if (request.method !== 'GET' && status !== 307 && status !== 308)
    throw new Error(`It answers ${request.method} with a redirect (${status}) to ${url.origin}${url.pathname}.`);
  const headers = new Headers(request.headers);
  if (url.origin !== request.url.origin) headers.delete('authorization');
  return { ...request, url, headers };
}
