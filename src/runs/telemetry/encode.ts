import { type SpanContext, SpanKind, SpanStatusCode, TraceFlags } from '@opentelemetry/api';
import { millisToHrTime, parseKeyPairsIntoRecord } from '@opentelemetry/core';
import { JsonTraceSerializer, ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import { type Resource, resourceFromAttributes } from '@opentelemetry/resources';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import manifest from '../../../package.json' with { type: 'json' };
import type { Env } from '../../process/which.ts';
import { variable } from './enabled.ts';
import type { Receiver } from './endpoint.ts';
import type { TraceSpan } from './span.ts';

const SCOPE = { name: 'pawl', version: manifest.version };

export function readResource(env: Env): Resource {
  const name = variable(env, 'OTEL_SERVICE_NAME');
  return resourceFromAttributes({
    'service.name': 'pawl',
    'service.version': manifest.version,
    ...parseKeyPairsIntoRecord(env.OTEL_RESOURCE_ATTRIBUTES),
    ...(name && { 'service.name': name }),
  });
}

/** The body of an OTLP request. */
export function encode(spans: TraceSpan[], resource: Resource, protocol: Receiver['protocol']): Uint8Array {
  const serializer = protocol === 'http/json' ? JsonTraceSerializer : ProtobufTraceSerializer;
  return serializer.serializeRequest(spans.map((span) => readable(span, resource))) ?? new Uint8Array();
}

function readable({ traceId, id, parentId, name, from, to, attributes }: TraceSpan, resource: Resource): ReadableSpan {
  const contextOf = (spanId: string): SpanContext => ({ traceId, spanId, traceFlags: TraceFlags.SAMPLED });
  return {
    name,
    resource,
    startTime: millisToHrTime(from),
    endTime: millisToHrTime(to),
    duration: millisToHrTime(to - from),
    instrumentationScope: SCOPE,
    ended: true,
    // An agent is another process.
    kind: attributes['gen_ai.operation.name'] === 'invoke_agent' ? SpanKind.CLIENT : SpanKind.INTERNAL,
    spanContext: () => contextOf(id),
    parentSpanContext: parentId ? contextOf(parentId) : undefined,
    status: { code: attributes['error.type'] ? SpanStatusCode.ERROR : SpanStatusCode.UNSET },
    attributes: Object.fromEntries(Object.entries(attributes).filter(([, value]) => value !== undefined)),
    links: [],
    events: [],
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };
}
