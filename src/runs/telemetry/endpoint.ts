// Reads the receiver's address and settings from the standard variables. The SDK's exporters read only `process.env`.
import fs from 'node:fs';
import { parseKeyPairsIntoRecord } from '@opentelemetry/core';
import type { Env } from '../../process/which.ts';
import { setting, variable } from './enabled.ts';

const PROTOCOLS = ['http/protobuf', 'http/json', 'grpc'] as const;
const DEFAULT_TIMEOUT_MS = 10_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Receiver {
  protocol: (typeof PROTOCOLS)[number];
  url: URL;
  headers: Record<string, string>;
  gzip: boolean;
  timeoutMs: number;
  tls: { ca?: Buffer; cert?: Buffer; key?: Buffer };
}

/** Why a request failed. `retry` means that the receiver did not get the spans, and may accept them later. */
export interface SendFailure {
  why: string;
  retry: boolean;
}

/** Throws if the variables name no receiver that pawl can reach. */
export function readReceiver(env: Env): Receiver {
  const exporters = variable(env, 'OTEL_TRACES_EXPORTER') ?? 'otlp';
  if (!exporters.split(',').some((name) => name.trim().toLowerCase() === 'otlp'))
    throw new Error(`OTEL_TRACES_EXPORTER must be otlp or none. Found "${exporters}"`);
  const named = setting(env, 'PROTOCOL')?.toLowerCase() ?? 'http/protobuf';
  const protocol = PROTOCOLS.find((known) => known === named);
  if (!protocol) throw new Error(`the OTLP protocol must be one of ${PROTOCOLS.join(', ')}. Found "${named}"`);
  const address = protocol === 'grpc' ? grpcAddress(env) : httpAddress(env);
  // The address is not shown, because it may hold a password.
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
    throw new Error('the OTLP endpoint must be a URL that begins with http:// or https://');
  const file = (name: string): Buffer | undefined => {
    const path = setting(env, name);
    return path ? fs.readFileSync(path) : undefined;
  };
  const headers = ['OTEL_EXPORTER_OTLP_HEADERS', 'OTEL_EXPORTER_OTLP_TRACES_HEADERS'].flatMap((name) =>
    Object.entries(parseKeyPairsIntoRecord(env[name])).map(([key, value]) => [key.toLowerCase(), value]),
  );
  return {
    protocol,
    url: new URL(address),
    headers: Object.fromEntries(headers),
    gzip: setting(env, 'COMPRESSION')?.toLowerCase() === 'gzip',
    timeoutMs: readTimeout(env),
    tls: { ca: file('CERTIFICATE'), cert: file('CLIENT_CERTIFICATE'), key: file('CLIENT_KEY') },
  };
}

function readTimeout(env: Env): number {
  const ms = Number(setting(env, 'TIMEOUT'));
  if (Number.isNaN(ms) || ms < 0) return DEFAULT_TIMEOUT_MS;
  // Zero means no limit.
  return ms === 0 ? LONGEST_TIMER_MS : Math.min(Math.ceil(ms), LONGEST_TIMER_MS);
}

function httpAddress(env: Env): string {
  const base = variable(env, 'OTEL_EXPORTER_OTLP_ENDPOINT') ?? 'http://localhost:4318';
  return variable(env, 'OTEL_EXPORTER_OTLP_TRACES_ENDPOINT') ?? base.replace(/\/?(?=\?|$)/, '/v1/traces');
}

function grpcAddress(env: Env): string {
  const target = setting(env, 'ENDPOINT') ?? 'http://localhost:4317';
  if (target.includes('://')) return target;
  return `${setting(env, 'INSECURE')?.toLowerCase() === 'true' ? 'http' : 'https'}://${target}`;
}
