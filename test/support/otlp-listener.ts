import { once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';

const plain = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** Takes OTLP as JSON on loopback. `statusOf` answers each request by its number, and null never answers. */
export async function listener(statusOf = (_: number): number | null => 200) {
  const requests = [];
  const spans = [];
  const server = http.createServer(async (request, response) => {
    const raw = await buffer(request);
    const body = String(request.headers['content-encoding'] === 'gzip' ? gunzipSync(raw) : raw);
    const status = statusOf(requests.push({ url: request.url, headers: request.headers, body }));
    for (const { resource, scopeSpans } of status === 200 ? JSON.parse(body).resourceSpans : []) {
      for (const span of scopeSpans[0].spans) {
        const [from, to] = [span.startTimeUnixNano, span.endTimeUnixNano].map((ns) => Number(BigInt(ns) / 1_000_000n));
        spans.push({ ...span, from, to, attributes: plain(span.attributes), resource: plain(resource.attributes) });
      }
    }
    if (status) response.writeHead(status).end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    requests,
    spans,
    url,
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: url, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' },
    named: (name) => spans.filter((span) => span.name === name),
    parentOf: ({ parentSpanId }) => spans.find(({ spanId }) => spanId === parentSpanId),
  };
}
