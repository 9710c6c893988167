import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { openIntake } from '../../src/fleet/intake.ts';

const never = new Promise(() => {});

test('a start waits until the one before is under way, and not for one that was refused', async () => {
  const [intake, started] = [openIntake(600_000), []];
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

test('one that never gets under way has only its head start', async () => {
  const intake = openIntake(20);
  const all = await Promise.all([1, 2, 3].map((place) => intake(() => ({ place, underWay: never }))));
  expect(all.map(({ place }) => place)).toEqual([1, 2, 3]);
});
