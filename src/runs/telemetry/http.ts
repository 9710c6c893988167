import http from 'node:http';
import https from 'node:https';
import type { Receiver, SendFailure } from './endpoint.ts';

const RETRYABLE_STATUSES = new Set([429, 502, 503, 504]);

/** Sends one OTLP/HTTP request, on a connection of its own so that nothing stays open afterward. */
export function postHttp(receiver: Receiver, body: Uint8Array, signal: AbortSignal): Promise<SendFailure | undefined> {
  const { url, protocol, gzip, tls } = receiver;
  const headers = {
    ...receiver.headers,
    'content-type': protocol === 'http/json' ? 'application/json' : 'application/x-protobuf',
    ...(gzip && { 'content-encoding': 'gzip' }),
  };
  return new Promise((resolve, reject) => {
    const client = url.protocol === 'https:' ? https : http;
    const request = client.request(url, { ...tls, method: 'POST', headers, signal, agent: false }, (response) => {
      const { statusCode: status = 0 } = response;
      response.destroy();
      resolve(status < 300 ? undefined : { why: `HTTP status ${status}`, retry: RETRYABLE_STATUSES.has(status) });
    });
    request.on('error', reject).end(body);
  });
}
