// Every run loads this file. The exporter's code is loaded only when spans are wanted.
import type { Env } from '../../process/which.ts';

/** OpenTelemetry counts an empty variable as unset. */
export function variable(env: Env, name: string): string | undefined {
  return env[name]?.trim() || undefined;
}

/** Reads a setting of the exporter. The variable for traces overrides the variable for all signals. */
export function setting(env: Env, name: string): string | undefined {
  return variable(env, `OTEL_EXPORTER_OTLP_TRACES_${name}`) ?? variable(env, `OTEL_EXPORTER_OTLP_${name}`);
}

export function wantsSpans(env: Env): boolean {
  if (variable(env, 'OTEL_SDK_DISABLED')?.toLowerCase() === 'true') return false;
  const exporter = variable(env, 'OTEL_TRACES_EXPORTER');
  return exporter ? exporter.toLowerCase() !== 'none' : setting(env, 'ENDPOINT') !== undefined;
}

/** The caller's span. A new run stores it, because a later driver of the run may have another TRACEPARENT, or none. */
export function callersSpan(env: Env): string | undefined {
  return wantsSpans(env) ? variable(env, 'TRACEPARENT') : undefined;
}
