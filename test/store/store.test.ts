import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { execute, ON_POSTGRES } from '../support/database.ts';
import { item, loopProject } from '../support/loops.ts';
import { expectOutcome, project, QUICK } from '../support/project.ts';

const storeOf = (p) => path.join(p.env.PAWL_HOME, 'pawl.db');

/** The formats that have a fixture. A new format needs a fixture too. */
const FORMATS = [1, 2, 3, 4];

test.skipIf(ON_POSTGRES)('the newest format has a fixture', async () => {
  const p = project();
  await p.json(['runs']);
  execute(p, 'update format set version = 99');
  expect((await p.pawl(['runs'])).stderr).toContain(`knows formats up to ${FORMATS.at(-1)}.`);
});

test.each(FORMATS)('a store of format %i opens whole', async (format) => {
  const p = project();
  const fixture = (name) =>
    fs.readFileSync(path.join(import.meta.dirname, 'fixtures', `format-${format}.${name}`), 'utf8');
  execute(p, fixture('sql'));
  const shown = JSON.parse(fixture('json'));
  expect(shown.length).toBeGreaterThan(0);
  expect((await p.json(['runs'])).map(({ id }) => id)).toEqual(shown.map(({ id }) => id));
  for (const run of shown) expect(await p.json(['show', run.id])).toMatchObject(run);
});

test('processes that create the store together all succeed', async () => {
  const p = project();
  expect(await Promise.all(Array.from({ length: 6 }, () => p.json(['runs'])))).toEqual(Array(6).fill([]));
});

test.skipIf(ON_POSTGRES).each([
  ['damaged', (p) => fs.writeFileSync(storeOf(p), 'not a database '.repeat(500)), /is damaged.*pawl\/ branches/],
  ['from a newer pawl', (p) => execute(p, 'update format set version = 99'), /format 99.*Upgrade pawl/],
])('a store that is %s gives a clear error, and is left as it is', async (_, spoil, message) => {
  const p = project();
  await p.json(['runs']);
  spoil(p);
  const before = fs.readFileSync(storeOf(p));
  const { code, stderr } = await p.pawl(p.goalArgs(p.agent('')));
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect(fs.readFileSync(storeOf(p))).toEqual(before);
  expect((await p.json(['doctor'])).ok).toBe(false);
});

test('when writes fail for lack of room, the error says so, and the run goes on later', async () => {
  const p = project();
  const agent = p.agent('fix add mul neg; [ $CALL = 1 ] && yes | head -c 3000000; true');
  const wrap = ['bash', '-c', 'trap "" XFSZ; ulimit -f 1000; exec "$@"', 'bash'];
  const { code, stderr } = await p.pawl(p.goalArgs(agent, '--check', QUICK), { wrap });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/disk is full.*pawl resume/s)]);
  expectOutcome(await p.json(['resume', (await p.json(['runs']))[0].id]), 'met');
});

test('a log keeps its beginning and its end, within its cap', async () => {
  const p = project();
  const run = await p.quick(
    p.agent('echo first; yes 0123456789012345678 | head -c 20000000; echo last; fix add mul neg'),
  );
  const { text } = (await p.json(['logs', run.id])).logs.find(({ name }) => name === 'turn-1-build');
  expect(text).toMatch(/^first\n/);
  expect(text.slice(-5)).toBe('last\n');
  expect(text).toContain('[pawl left out 15 MB here]');
  expect(text.length).toBeLessThan(4_000_000 + 1_000_000 + 100);
});

test('the loops in a store of format 2 keep their records, their memory and what they have handled', async () => {
  const p = loopProject();
  const dump = fs.readFileSync(path.join(import.meta.dirname, 'fixtures', 'format-2.sql'), 'utf8');
  execute(p, dump.replaceAll('/sample', p.root));
  p.loop('triage', { source: p.source(item('7')), agent: 'cmd:false' });
  expect(await p.json(['loops'])).toMatchObject([
    { name: 'check-deploy', state: 'paused' },
    { name: 'triage', record: { accepted: 1, costUsd: 0.25 } },
  ]);
  expect((await p.json(['memory', 'triage'])).memory).toContain('Ignore the docs job.');
  expect(await p.outcomes('triage')).toEqual([]);
});
