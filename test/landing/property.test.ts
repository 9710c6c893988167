// Whatever the order, the collisions and the moments at which a landing is killed, the branch is never red, and no run
// lands twice. LANDING_CASES sets how many cases are tried.
import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { killedAt } from '../support/killer.ts';
import { idsOf, landingProject } from '../support/landing.ts';

const CASES = Number(process.env.LANDING_CASES ?? 2);

const STARTERS = {
  alone: (p) => p.alone('alone'),
  apple: (p) => p.listed('apple'),
  pear: (p) => p.listed('pear'),
  stubborn: (p) => p.listed('stubborn', 'true'),
  renames: (p) => p.renames(),
  uses: (p) => p.uses(),
};

const STEPS = ['combine', 'try-combination', 'move-branch', 'send-back', 'bring-work', 'turn', 'check', 'deliver'];
const EVENTS = ['sending', 'landed', 'entry-ended', 'rebased', 'rebase-dropped'];
const KILLS = [...STEPS.flatMap((step) => [`${step} begun`, `${step} done`]), ...EVENTS.map((event) => `${event} due`)];

const cases = fc.sample(
  fc.record({
    order: fc.shuffledSubarray(Object.keys(STARTERS), { minLength: 4 }),
    kills: fc.array(fc.constantFrom(...KILLS), { minLength: 2, maxLength: 3 }),
    push: fc.boolean(),
  }),
  { seed: 20, numRuns: CASES, unbiased: true },
);

test.each(cases)('$order, killed at $kills, push: $push', async ({ order, kills, push }) => {
  const p = landingProject();
  p.origin();
  p.git('--git-dir', p.bare, 'config', 'core.logAllRefUpdates', 'true');
  const runs = await Promise.all(order.map((name) => STARTERS[name](p)));
  const args = ['land', ...idsOf(runs), ...(push ? ['--push'] : [])];
  for (const point of kills) await p.pawl(args, killedAt(p, point));
  const { landed, failed } = await p.json(args);

  const stubborn = runs.find(({ name }) => name === 'stubborn');
  const collides = order.slice(0, order.indexOf('stubborn')).some((name) => name === 'apple' || name === 'pear');
  expect(idsOf(failed), JSON.stringify(failed)).toEqual(stubborn && collides ? [stubborn.id] : []);
  const subjects = runs.filter(({ id }) => idsOf(landed).includes(id)).map(({ name }) => `Add ${name}`);
  expect(p.subjects(`${runs[0].base}..main`).sort()).toEqual(subjects.sort());
  expect([p.git('status', '--porcelain'), p.tip('main')]).toEqual([
    '',
    push ? p.git('rev-parse', 'main') : runs[0].base,
  ]);

  const positions = [
    p.git('reflog', '--format=%H', 'main'),
    p.git('--git-dir', p.bare, 'reflog', '--format=%H', 'main'),
  ];
  for (const commit of new Set(
    positions
      .join('\n')
      .split('\n')
      .filter((each) => each && each !== p.git('rev-parse', `${runs[0].base}^`)),
  )) {
    p.git('checkout', '-q', '--detach', commit);
    const words = p.subjects(commit).flatMap((subject) => /^Add (apple|pear|stubborn)$/.exec(subject)?.[1] ?? []);
    expect(spawnSync('./suite.sh', { cwd: p.repo }).status, commit).toBe(0);
    expect(p.read('list.txt').trim().split('\n').sort()).toEqual([...words, 'start'].sort());
  }
});
