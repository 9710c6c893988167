// Sends one request through an HTTP proxy. Node's own `fetch` cannot do that before Node 24.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { isIP, type Socket } from 'node:net';
import { unescape as decodePercent } from 'node:querystring';
import { Readable } from 'node:stream';
import tls from 'node:tls';
import { hostOf, portOf } from './choose.ts';

export interface OutgoingRequest {
  url: URL;
  method: string;
  headers: Headers;
  body?: string;
  signal?: AbortSignal;
}

const STATUSES_WITHOUT_BODY = [204, 205, 304];

/** Follows no redirect. The proxy cannot read a request to an https address, which goes through a tunnel. */
export async function sendThroughProxy(
  proxy: URL,
  { url, method, headers, body, signal }: OutgoingRequest,
): Promise<Response> {
  const options = { method, signal, headers: { ...Object.fromEntries(headers), host: url.host } };
  let request: http.ClientRequest;
  if (url.protocol === 'https:') {
    const socket = await openTunnel(proxy, url, signal);
    const createConnection = (): Socket => tls.connect({ socket, ...serverNames(url) });
    request = https.request(url, { ...options, createConnection });
  } else {
    request = askProxy(proxy, { ...options, path: url.origin + url.pathname + url.search });
  }
  const answer = await new Promise<http.IncomingMessage>((resolve, reject) => {
    request.on('response', resolve).on('error', reject).end(body);
  });
  return toResponse(answer);
}

async function openTunnel(proxy: URL, target: URL, signal: AbortSignal | undefined): Promise<Socket> {
  const path = `${target.hostname}:${portOf(target)}`;
  const request = askProxy(proxy, { method: 'CONNECT', path, signal, headers: { host: path } });
  const [{ statusCode }, socket] = (await once(request.end(), 'connect')) as [http.IncomingMessage, Socket];
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`The proxy ${proxy.host} answered ${statusCode} when asked for ${path}.`);
}

function askProxy(proxy: URL, options: http.RequestOptions & { headers: Record<string, string> }): http.ClientRequest {
  const headers = { ...options.headers };
  if (proxy.username) {
    const login = `${decodePercent(proxy.username)}:${decodePercent(proxy.password)}`;
    headers['proxy-authorization'] = `Basic ${Buffer.from(login).toString('base64')}`;
  }
  const { request } = proxy.protocol === 'https:' ? https : http;
  return request({ ...options, ...serverNames(proxy), port: portOf(proxy), headers, agent: false });
}

/** The certificate is checked against these. TLS does not allow an IP address as `servername`. */
function serverNames(url: URL): { host: string; servername: string } {
  const host = hostOf(url);
  return { host, servername: isIP(host) ? '' : host };
}

function toResponse(answer: http.IncomingMessage): Response {
  const { statusCode: status = 0, headersDistinct } = answer;
  const headers = new Headers();
  for (const [name, values = []] of Object.entries(headersDistinct)) headers.set(name, values.join(', '));
  if (!STATUSES_WITHOUT_BODY.includes(status))
    return new Response(Readable.toWeb(answer) as ReadableStream, { status, headers });
  answer.resume();
  return new Response(null, { status, headers });
}
