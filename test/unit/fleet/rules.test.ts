import { expect, test } from 'vitest';
import { readFleetSettings } from '../../../src/config/fleet.ts';
import { addressKey, withoutLogin } from '../../../src/core/git/repository-id.ts';
import { isSlot } from '../../../src/core/loops/schedule.ts';
import { decide } from '../../../src/core/run/decide.ts';
import {
  clisFor,
  decideBeforeStep,
  endingAfterError,
  giveUpEvents,
  haltReason,
} from '../../../src/core/run/failover.ts';
import { apply } from '../../../src/core/run/fold.ts';
import { syncSchedules } from '../../../src/runs/backends/fleet/temporal/schedules.ts';
import { world } from '../../support/world.ts';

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

test('a worker needs the CLIs of a run, and a command is assumed to exist', () => {
  expect(clisFor(['claude:opus', 'claude', 'codex', 'cmd:make', 'acp:x'])).toEqual(['claude', 'codex']);
});

test('an API key or a certificate turns TLS on, unless it is turned off', () => {
  const tlsOf = (env) => readFleetSettings({ ...BOTH, ...env }).tls !== undefined;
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
  expect(() => readFleetSettings({ ...BOTH, ...env })).toThrow(message);
});

test.each([
  ['0 3 * * 1-5', '0 0 3 * * 1-5 *'],
  ['*/10 0 3 1 * *', '*/10 0 3 1 * * *'],
  ['0 3 L * *', '0 0 3 * * * *'],
  ['0 3 1 * 1', '0 0 3 * * * *'],
])('the Schedule for "%s" is "%s"', async (cron, expression) => {
  const created = [];
  const client = { schedule: { list: () => [], create: async ({ spec }) => created.push(spec) } };
  await syncSchedules(client, { remote: '/origin.git', failoverMs: 1000 }, [
    { name: 'loop', on: { schedule: { cron } } },
  ]);
  expect(created).toEqual([{ timezone: 'UTC', cronExpressions: [expression] }]);
});

test('a Schedule that goes off daily fires only on the days that cron means', () => {
  const days = [27, 28].map((day) => isSlot({ cron: '0 3 L * *' }, Date.UTC(2027, 1, day, 3), 'UTC'));
  expect(days).toEqual([false, true]);
});

const after = (state, ...events) => events.reduce((was, event) => apply(was, { ...event, at: 0, workedMs: 0 }), state);
function going({ step, stopReason, crashes = 0, children = [] } = {}) {
  const { state } = world('a-', ['a+']);
  return {
    ...state,
    status: { kind: 'running', open: step && { step } },
    owner: { crashes },
    steering: { ...state.steering, stop: stopReason && { reason: stopReason } },
    subruns: { ...state.subruns, children },
  };
}
const WELL = { draining: false, drainExpired: false };
const AWAY = { ...WELL, unreachable: 'Temporal' };
const DRAINING = { ...WELL, draining: true };

test.each([
  ['turn', WELL, false],
  ['turn', AWAY, true],
  ['turn', DRAINING, false],
  ['turn', { ...DRAINING, drainExpired: true }, true],
  ['wait', DRAINING, true],
  ['deliver', AWAY, false],
  ['act', AWAY, false],
])('a %s on a worker with the health %o is halted: %s', (kind, health, halted) => {
  expect(haltReason(going({ step: { kind } }), health) !== undefined).toBe(halted);
});

test.each([
  ['turn', WELL, false, undefined, 'wait'],
  ['turn', WELL, true, undefined, 'go'],
  ['turn', AWAY, true, undefined, 'wait'],
  ['act', DRAINING, true, undefined, 'leave'],
  ['checkpoint', AWAY, false, undefined, 'go'],
  ['checkpoint', DRAINING, false, undefined, 'go'],
  ['deliver', AWAY, false, 'Stop.', 'go'],
])('before a %s, with %o, released: %s, stopped: %s, a run is to %s', (kind, health, released, stopReason, verdict) => {
  expect(decideBeforeStep(going({ stopReason }), { kind }, health, released)).toBe(verdict);
});

test('a halt reopens the children that it cut off, and no others', () => {
  const children = [{ id: 'c', kind: 'candidate', result: { unfinished: true } }];
  const halt = (kind) => after(going({ step: { kind }, children }), { type: 'halted' }, { type: 'step-ended' });
  expect(['candidates', 'check'].map((kind) => halt(kind).subruns.children[0].result)).toEqual([
    undefined,
    { unfinished: true },
  ]);
});

test('after an error a run moves to another worker, unless it was stopped, cannot be saved or has failed five times', () => {
  const cases = [[{ crashes: 3 }], [{ crashes: 4 }], [{}, true], [{ stopReason: 'Stop.' }]];
  expect(cases.map(([more, unsaved]) => endingAfterError(going(more), 'why', unsaved)?.outcome)).toEqual([
    undefined,
    'needs-human',
    'needs-human',
    'stopped',
  ]);
});

test('a run that was given up in mid-turn does not try to save its missing worktree when resumed', () => {
  const state = after(going({ step: { kind: 'turn' } }), { type: 'call-started', turn: 2, role: 'build' });
  const resumed = after(state, ...giveUpEvents(state, { outcome: 'needs-human' }), { type: 'resumed', budget: {} });
  expect([decide(resumed).kind === 'checkpoint', resumed.agents.calls.at(-1).end]).toEqual([
    false,
    { kind: 'aborted' },
  ]);
});
