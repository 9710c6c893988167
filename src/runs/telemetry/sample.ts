import { ROOT_CONTEXT, type SpanContext, SpanKind, trace } from '@opentelemetry/api';
import {
  AlwaysOffSampler,
  AlwaysOnSampler,
  ParentBasedSampler,
  type Sampler,
  SamplingDecision,
  TraceIdRatioBasedSampler,
} from '@opentelemetry/sdk-trace';
import type { Env } from '../../process/which.ts';
import { variable } from './enabled.ts';

/**
 * The answer depends only on the trace and its caller, so it is the same for a run, its resumed parts and its children.
 */
export function isSampled(env: Env, traceId: string, caller: SpanContext | undefined): boolean {
  const context = caller ? trace.setSpanContext(ROOT_CONTEXT, { ...caller, isRemote: true }) : ROOT_CONTEXT;
  const { decision } = readSampler(env).shouldSample(context, traceId, '', SpanKind.INTERNAL, {}, []);
  return decision === SamplingDecision.RECORD_AND_SAMPLED;
}

/** As the specification requires, an unknown value counts as unset. */
function readSampler(env: Env): Sampler {
  const name = variable(env, 'OTEL_TRACES_SAMPLER')?.toLowerCase() ?? '';
  const ratio = Number(variable(env, 'OTEL_TRACES_SAMPLER_ARG'));
  const plain = new Map<string, Sampler>([
    ['always_on', new AlwaysOnSampler()],
    ['always_off', new AlwaysOffSampler()],
    ['traceidratio', new TraceIdRatioBasedSampler(ratio >= 0 && ratio <= 1 ? ratio : 1)],
  ]);
  const root = plain.get(name.replace(/^parentbased_/, '')) ?? new AlwaysOnSampler();
  return plain.get(name) ?? new ParentBasedSampler({ root });
}
