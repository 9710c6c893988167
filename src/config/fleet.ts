// The environment variables that configure the fleet.

import type { FleetSettings } from '../core/run/failover.ts';
import { InputError } from '../core/shared/errors.ts';
import type { Env } from '../process/which.ts';
import { table } from './parse/table.ts';
import { validateAs } from './parse/validate.ts';
import { amount, duration, scalar, text, yesOrNo } from './parse/values.ts';

const DEFAULT_FAILOVER_MS = 10_000;

const KEYS = {
  PAWL_TEMPORAL_ADDRESS: scalar('a host and a port, such as temporal.example.com:7233', (written) =>
    /^(\[[\da-f:]+\]|[\w.-]+)(:\d{1,5})?$/i.test(written) ? written : undefined,
  ),
  PAWL_TEMPORAL_NAMESPACE: text('a name'),
  PAWL_TEMPORAL_TLS: yesOrNo(),
  PAWL_TEMPORAL_TLS_CA: text('a path'),
  PAWL_TEMPORAL_TLS_CERT: text('a path'),
  PAWL_TEMPORAL_TLS_KEY: text('a path'),
  PAWL_TEMPORAL_TLS_SERVER_NAME: text('a name'),
  PAWL_FAILOVER: duration(),
  PAWL_HISTORY_STEPS: amount('100'),
};

export function readFleetSettings(env: Env): FleetSettings {
  const missing = ['PAWL_TEMPORAL_ADDRESS', 'PAWL_DATABASE_URL'].filter((name) => !env[name]);
  if (missing.length > 0)
    throw new InputError(
      `The fleet needs ${missing.join(' and ')} to be set. docs/reference/running/fleet.md says how to start one.`,
    );
  const given = Object.fromEntries(Object.keys(KEYS).map((name) => [name, env[name] || undefined]));
  const keys = validateAs(table(KEYS), given, ([name]) => String(name));
  const { PAWL_TEMPORAL_TLS_CA: ca, PAWL_TEMPORAL_TLS_CERT: cert, PAWL_TEMPORAL_TLS_KEY: key } = keys;
  const serverName = keys.PAWL_TEMPORAL_TLS_SERVER_NAME;
  const apiKey = env.PAWL_TEMPORAL_API_KEY || undefined;
  if (Boolean(cert) !== Boolean(key))
    throw new InputError('PAWL_TEMPORAL_TLS_CERT and PAWL_TEMPORAL_TLS_KEY go together, and only one is set.');
  const { PAWL_FAILOVER: failoverMs = DEFAULT_FAILOVER_MS } = keys;
  if (failoverMs < 2000) throw new InputError('PAWL_FAILOVER: expected at least 2s.');
  const usesTls = keys.PAWL_TEMPORAL_TLS ?? Boolean(apiKey || ca || cert || serverName);
  return {
    address: keys.PAWL_TEMPORAL_ADDRESS ?? '',
    namespace: keys.PAWL_TEMPORAL_NAMESPACE ?? 'default',
    apiKey,
    failoverMs,
    stepsAHistory: keys.PAWL_HISTORY_STEPS,
    tls: usesTls ? { ca, cert, key, serverName } : undefined,
  };
}
