import { once } from 'node:events';
import net from 'node:net';
import { expect, test } from 'vitest';
import { wantsSpans } from '../../../src/runs/telemetry/enabled.ts';
import { readReceiver } from '../../../src/runs/telemetry/endpoint.ts';
import { SpanExporter } from '../../../src/runs/telemetry/exporter.ts';
import { isSampled } from '../../../src/runs/telemetry/sample.ts';
import { listener } from '../../support/otlp-listener.ts';

const SPAN = { traceId: 'a'.repeat(32), id: 'b'.repeat(16), name: 'x', from: 1, to: 2, attributes: { no: undefined } };
const otlp = (given) =>
  Object.fromEntries(Object.entries(given).map(([name, value]) => [`OTEL_EXPORTER_OTLP_${name}`, value]));
const SOMEWHERE = otlp({ ENDPOINT: 'http://a' });

async function send(env) {
  const losses = [];
  const exporter = new SpanExporter(env, (why) => losses.push(why));
  exporter.add([SPAN]);
  await exporter.close();
  return losses;
}

test.each([
  { env: {}, wanted: false },
  { env: { OTEL_SERVICE_NAME: 'x', ...otlp({ ENDPOINT: '', METRICS_ENDPOINT: 'http://a' }) }, wanted: false },
  { env: SOMEWHERE, wanted: true },
  { env: otlp({ TRACES_ENDPOINT: 'http://a' }), wanted: true },
  { env: { OTEL_TRACES_EXPORTER: 'otlp' }, wanted: true },
  { env: { ...SOMEWHERE, OTEL_TRACES_EXPORTER: 'none' }, wanted: false },
  { env: { ...SOMEWHERE, OTEL_SDK_DISABLED: 'TRUE' }, wanted: false },
  { env: { ...SOMEWHERE, OTEL_SDK_DISABLED: 'false' }, wanted: true },
])('$env turns tracing on: $wanted', ({ env, wanted }) => expect(wantsSpans(env)).toBe(wanted));

test.each([
  [{}, 'http://localhost:4318/v1/traces'],
  [{ ENDPOINT: 'https://a/b/' }, 'https://a/b/v1/traces'],
  [{ ENDPOINT: 'https://a/b', TRACES_ENDPOINT: 'http://c' }, 'http://c/'],
  [{ PROTOCOL: 'http/json', TRACES_PROTOCOL: 'grpc' }, 'http://localhost:4317/'],
  [{ PROTOCOL: 'grpc', ENDPOINT: 'a:1' }, 'https://a:1/'],
  [{ PROTOCOL: 'grpc', ENDPOINT: 'a:1', INSECURE: 'true' }, 'http://a:1/'],
])('%j is the address %s', (given, address) => expect(readReceiver(otlp(given)).url.href).toBe(address));

test.each([
  { sampled: true },
  { traceFlags: 0, sampled: false },
  { name: 'always_on', traceFlags: 0, sampled: true },
  { name: 'always_off', traceFlags: 1, sampled: false },
  { name: 'parentbased_always_off', traceFlags: 1, sampled: true },
  { name: 'parentbased_traceidratio', ratio: '0', sampled: false },
  { name: 'traceidratio', ratio: 'many', sampled: true },
])(
  'the sampler $name of $ratio, under a caller with flags $traceFlags, samples: $sampled',
  ({ name, ratio, traceFlags, sampled }) => {
    const caller = traceFlags === undefined ? undefined : { traceId: SPAN.traceId, spanId: SPAN.id, traceFlags };
    expect(isSampled({ OTEL_TRACES_SAMPLER: name, OTEL_TRACES_SAMPLER_ARG: ratio }, SPAN.traceId, caller)).toBe(
      sampled,
    );
  },
);

test('headers, compression and the resource come from the environment that is given', async () => {
  const got = await listener();
  const losses = await send({
    ...got.env,
    ...otlp({ HEADERS: 'Authorization=Basic%20YQ==,b=1', TRACES_HEADERS: 'B=2', COMPRESSION: 'gzip' }),
    OTEL_SERVICE_NAME: 'mine',
    OTEL_RESOURCE_ATTRIBUTES: 'service.name=other,team=a%2Cb',
  });
  expect(losses).toEqual([]);
  expect(got.requests).toMatchObject([
    { url: '/v1/traces', headers: { authorization: 'Basic YQ==', b: '2', 'content-encoding': 'gzip' } },
  ]);
  expect(got.spans[0].resource).toMatchObject({ 'service.name': 'mine', team: 'a,b' });
  expect(got.spans[0].attributes).toEqual({});
  expect(Object.getOwnPropertySymbols(globalThis).map(String).join()).not.toContain('opentelemetry');
});

test('a busy receiver is tried again', async () => {
  const got = await listener((nth) => (nth === 1 ? 503 : 200));
  expect([await send(got.env), got.spans.length]).toEqual([[], 1]);
});

test.each(['http/json', 'grpc'])('a request over %s that gets no answer ends', async (protocol) => {
  const server = net.createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const env = otlp({ ENDPOINT: `http://127.0.0.1:${server.address().port}`, PROTOCOL: protocol, TIMEOUT: '100' });
  expect(await send(env)).toEqual([expect.stringContaining('no answer in time')]);
  // It closes only when no connection is left, which would keep pawl's process alive.
  await once(server.close(), 'close');
});

test('a receiver that never answers is given up at the end, long before the timeout', async () => {
  const got = await listener(() => null);
  const began = Date.now();
  expect(await send({ ...got.env, ...otlp({ TIMEOUT: '60000' }) })).toEqual([expect.stringContaining('no answer')]);
  expect(Date.now() - began).toBeLessThan(10_000);
});
