// The one file of this folder that every run loads.
import type { Env } from '../../process/which.ts';

/** OpenTelemetry counts an empty variable as unset. */
export function variable(env: Env, name: string): string | undefined {
  return env[name]?.trim() || undefined;
}

/** One of the exporter's settings. The variable for traces beats the one for all signals. */
export function setting(env: Env, name: string): string | undefined {
  return variable(env, `OTEL_EXPORTER_OTLP_TRACES_${name}`) ?? variable(env, `OTEL_EXPORTER_OTLP_${name}`);
}

export function wantsSpans(env: Env): boolean {
  if (variable(env, 'OTEL_SDK_DISABLED')?.toLowerCase() === 'true') return false;
  const exporter = variable(env, 'OTEL_TRACES_EXPORTER');
  return exporter ? exporter.toLowerCase() !== 'none' : setting(env, 'ENDPOINT') !== undefined;
}

/** The caller's span, for a new run to keep: whoever drives that run later may have another, or none. */
export function callersSpan(env: Env): string | undefined {
  return wantsSpans(env) ? variable(env, 'TRACEPARENT') : undefined;
}
