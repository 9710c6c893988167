import { expect, test } from 'vitest';
import { FORGE_EVENTS } from '../../../src/core/forge/events.ts';
import { needsOfLoop } from '../../../src/core/forge/needs.ts';

function needs({ source, events, actions = [], level = 'auto', handOff, isPolled = true }) {
  const on = { github: events && { events }, handOff };
  const permits = actions.map((kind) => ({ kind }));
  return needsOfLoop({ source: source && [{ kind: source }], on, level, permits }, isPolled).join(' ');
}

test.each([
  [{ source: 'command', actions: ['push', 'notify'] }, ''],
  [{ source: 'issues', actions: ['label'] }, 'read-issues write-issues'],
  [{ source: 'issues', actions: ['label'], level: 'report' }, 'read-issues'],
  [{ source: 'pulls', actions: ['comment', 'merge'] }, 'read-pulls read-ci write-pulls merge'],
  [{ source: 'failed-runs', actions: ['rerun'] }, 'read-workflows write-workflows'],
  [{ source: 'packages', actions: ['open-pr'] }, 'read-pulls read-ci write-pulls'],
  [{ source: 'issues', events: ['pull_request'], actions: ['close'] }, 'read-issues read-pulls write-issues'],
  [{ events: ['issues.opened'], actions: ['comment'], isPolled: false }, 'read-issues write-issues'],
  [{ events: ['push', 'deployment'], isPolled: false }, ''],
  [{ handOff: true, actions: ['comment'] }, 'read-issues read-pulls write-issues write-pulls'],
])('%j needs "%s"', (loop, expected) => {
  expect(needs(loop)).toBe(expected);
});

test('polling for any event needs something', () => {
  expect(FORGE_EVENTS.filter((name) => !needs({ events: [name] }))).toEqual([]);
});
