import { expect, test } from 'vitest';
import { fleetSettings } from '../../src/config/fleet.ts';
import { clisFor } from '../../src/core/fleet.ts';
import { isSlot } from '../../src/core/loops/schedule.ts';
import { addressKey, withoutLogin } from '../../src/core/project.ts';
import { specOf } from '../../src/temporal/schedules.ts';

const BOTH = { PAWL_TEMPORAL_ADDRESS: 'temporal.example.com:7233', PAWL_DATABASE_URL: 'postgres://db/pawl' };

test('every way of writing an address names one repository, and none keeps a login', () => {
  const ways = [
    'git@example.com:Team/app.git',
    'https://x:token@example.com/team/app',
    'ssh://git@example.com:22/team/app.git/',
  ];
  expect(ways.map(addressKey)).toEqual(Array(3).fill('example.com/team/app'));
  expect([...ways, 'https://token@example.com/a'].map(withoutLogin)).toEqual([
    ways[0],
    'https://example.com/team/app',
    ways[2],
    'https://example.com/a',
  ]);
});

test('a worker needs the CLIs of a run, and commands are taken on trust', () => {
  expect(clisFor(['claude:opus', 'claude', 'codex', 'cmd:make', 'acp:x'])).toEqual(['claude', 'codex']);
});

test('an API key or a certificate turns TLS on, unless it is turned off', () => {
  const tlsOf = (env) => fleetSettings({ ...BOTH, ...env }).tls !== undefined;
  const key = { PAWL_TEMPORAL_API_KEY: 'k' };
  expect([{}, key, { PAWL_TEMPORAL_TLS_CA: 'ca.pem' }, { ...key, PAWL_TEMPORAL_TLS: 'false' }].map(tlsOf)).toEqual([
    false,
    true,
    true,
    false,
  ]);
});

test.each([
  [{ PAWL_DATABASE_URL: '' }, /needs PAWL_DATABASE_URL/],
  [{ PAWL_TEMPORAL_ADDRESS: 'https://temporal' }, /PAWL_TEMPORAL_ADDRESS.*a host and a port/],
  [{ PAWL_TEMPORAL_TLS_CERT: 'a.pem' }, /go together/],
  [{ PAWL_FAILOVER: '1s' }, /at least 2s/],
])('%o is refused', (env, message) => {
  expect(() => fleetSettings({ ...BOTH, ...env })).toThrow(message);
});

test.each([
  ['0 3 * * 1-5', '0 0 3 * * 1-5 *'],
  ['*/10 0 3 1 * *', '*/10 0 3 1 * * *'],
  ['0 3 L * *', '0 0 3 * * * *'],
  ['0 3 1 * 1', '0 0 3 * * * *'],
])('the Schedule for "%s" is "%s"', (cron, expression) => {
  expect(specOf({ cron })).toEqual({ timezone: 'UTC', cronExpressions: [expression] });
});

test('a Schedule that goes off daily fires only on the days that cron means', () => {
  const days = [27, 28].map((day) => isSlot({ cron: '0 3 L * *' }, Date.UTC(2027, 1, day, 3), 'UTC'));
  expect(days).toEqual([false, true]);
});
