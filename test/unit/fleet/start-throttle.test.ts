import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { openIntake } from '../../../src/fleet/start-throttle.ts';

const never = new Promise(() => {});

test('a start waits until the one before is under way, and not for one that was refused', async () => {
  const intake = openIntake(600_000, 600_000);
  const started = [];
  let letGo = () => {};
  const start = (name, underWay) => intake(() => started.push(name) && { underWay });
  await start('first', new Promise((resolve) => (letGo = resolve)));
  const refused = intake(() => {
    throw new Error('No room.');
  }).catch(({ message }) => message);
  const second = start('second', never);
  void start('third', never);
  await tick();
  expect(started).toEqual(['first']);
  letGo();
  await second;
  await tick();
  expect([started, await refused]).toEqual([['first', 'second'], 'No room.']);
});

test.for([
  ['has only its head start', 20, 600_000],
  ['keeps the rest only for the longest wait', 600_000, 20],
])('one that never gets under way %s', async ([, ...limits]) => {
  const intake = openIntake(...limits);
  const all = await Promise.all([1, 2, 3].map((place) => intake(() => ({ place, underWay: never }))));
  expect(all.map(({ place }) => place)).toEqual([1, 2, 3]);
});
