// Loops on a fleet, with no process of the user's left running.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { GATE, item, REPORT } from '../support/loops.ts';
import { QUICK, until } from '../support/project.ts';
import { fleetProject, historiesOf, record } from './support/fleet.ts';

test('a loop’s timer is a Schedule, which follows the file on origin', async () => {
  const p = await fleetProject({ env: { PAWL_FAILOVER: '4s' } });
  await Promise.all(['a', 'b'].map((name) => p.worker(name)));
  const source = p.source(item('1', { branch: 'topic' }));
  p.loop('fix', p.fixer(p.agent('usage 5; fix add mul neg'), source, { on: { every: '3s' } }));
  p.loop('nightly', { on: { cron: '0 3 * * 1-5', timezone: 'Europe/Berlin' }, agent: p.agent(REPORT) }, 'Look.');
  p.publish();
  await p.json(['fleet', 'add']);
  expect((await p.json(['tick'])).errors).toEqual([]);
  const timers = async () => (await p.json(['fleet'])).repositories.flatMap((each) => each.timers).sort();
  await until(async () => (await timers()).join() === 'fix,nightly', 'the Schedules');
  await until(() => p.pushes('topic') === 1, 'the push', 90_000);
  await sleep(7000);
  expect(await p.json(['runs'])).toMatchObject([{ loop: 'fix', outcome: 'met' }]);
  expect(await p.status('fix')).toMatchObject({ today: { runs: 1, tokens: 5 } });

  await p.json(['pause', 'fix']);
  source.set(item('2'));
  await sleep(7000);
  expect(await p.json(['runs'])).toHaveLength(1);
  p.git('rm', '-q', '.pawl/loops/fix.md');
  p.publish();
  await until(async () => (await timers()).join() === 'nightly', 'the Schedule to go');
  const histories = await historiesOf(await p.client());
  record(
    'loops',
    ['fire', 'tend'].map((type) => histories.find((each) => each.type === type)),
  );
  await p.json(['fleet', 'remove']);
  await until(async () => (await p.json(['fleet'])).repositories.length === 0, 'the repository to go');
});

test('a daily budget holds across workers', async () => {
  const p = await fleetProject();
  await Promise.all(['a', 'b'].map((name) => p.worker(name, ['--runs', '1'])));
  p.config({ daily: { tokens: '100k' } });
  const burner = `basename $HOME >> $NOTES/workers; ${GATE}; for _ in $(seq 100); do usage 5000; sleep 0.3; done; ${REPORT}`;
  for (const name of ['x', 'y']) p.loop(name, { agent: p.agent(burner) }, 'Look.');
  const fires = Promise.all(['x', 'y'].map((name) => p.fire(name)));
  await until(() => p.lines('in').length === 2, 'both');
  p.go();
  const runs = (await fires).flatMap((fired) => fired.runs);
  expect(p.lines('workers').sort()).toEqual(['a', 'b']);
  expect(runs.map(({ outcome }) => outcome)).toEqual(['over-budget', 'over-budget']);
  const spent = runs[0].usage.tokens + runs[1].usage.tokens;
  expect(spent).toBeGreaterThanOrEqual(100_000);
  expect(spent).toBeLessThanOrEqual(100_000 + 2 * 2 * 5000);
  expect((await p.fire('x')).runs).toEqual([]);
});

test('a run keeps its branch after the process that fired it has died, and pushes from a file that is only here', async () => {
  const p = await fleetProject();
  await p.worker('a');
  const source = p.source(item('1', { branch: 'topic' }));
  for (const name of ['one', 'two']) p.loop(name, p.fixer(p.agent(`${GATE}; fix add mul neg`), source));
  const firing = p.start(['fire', 'one']);
  await until(() => p.note('in'), 'the turn');
  firing.child.kill('SIGKILL');
  const [{ id }] = await p.json(['runs']);
  expect(await p.fire('two')).toMatchObject({ runs: [], skipped: [{ reason: expect.stringContaining(id) }] });
  p.go();
  expect(await p.ended(id)).toMatchObject({ outcome: 'met', actions: [{ status: 'done' }] });
  expect(p.pushes('topic')).toBe(1);
});

test('a loop at assist pushes from a worker once a person has approved', async () => {
  const p = await fleetProject();
  const first = await p.worker('a');
  p.loop('fix', p.fixer(p.agent('fix add mul neg'), p.source(item('1', { branch: 'topic' })), { level: 'assist' }));
  p.publish();
  const [{ id, outcome, commit }] = (await p.fire('fix')).runs;
  expect([outcome, p.pushes('topic')]).toEqual(['needs-human', 0]);
  first.child.kill('SIGTERM');
  await Promise.all([first.done, p.worker('b')]);
  expect(await p.json(['approve', id], p.machine('elsewhere'))).toMatchObject({
    outcome: 'met',
    fleet: { worker: 'b' },
  });
  expect(p.tip('topic')).toBe(commit);
});

test('a tuning loop replays the fleet’s past runs on a worker, and its offer applies in a checkout', async () => {
  const p = await fleetProject({ files: { 'package.json': null } });
  await p.worker('a');
  const agent = `cmd:sed -i s/777/1/ src/add.js src/neg.js; if grep -q 'Mind mul'; then sed -i s/777/1/ src/mul.js; fi`;
  p.config({ agent, checks: [QUICK], budget: { turns: 1 } });
  p.loop('tuning', { tune: true, agent: p.agent(`answer '{"kind":"lesson","text":"Mind mul."}'`) }, 'Tune.');
  p.publish();
  await Promise.all([1, 2, 3, 4].map((job) => p.json(['goal', `Job number ${job}`, '--fleet'])));
  const [run] = (await p.fire('tuning')).runs;
  expect(run, run.reason).toMatchObject({ fleet: { worker: 'a' }, experiment: { offered: true } });
  await p.json(['apply', run.id]);
  expect(p.read('.pawl/lessons.md')).toContain('Mind mul.');
});

test('a run that Temporal never kept is handed over again by its loop', async () => {
  const p = await fleetProject();
  p.loop('fix', p.fixer(p.agent('fix add mul neg'), p.source(item('1', { branch: 'topic' }))));
  p.publish();
  const firing = p.start(['fire', 'fix']);
  const { id } = await until(async () => (await p.json(['runs']))[0], 'the run');
  const workflow = (await p.client()).workflow.getHandle(`pawl-run-${id}`);
  await until(() => workflow.terminate().catch(() => {}), 'its workflow');
  firing.child.kill('SIGKILL');
  await p.worker('a');
  // Until then it counts as waiting for a worker.
  await sleep(61_000);
  expect(await p.json(['show', id])).toMatchObject({ state: 'queued' });
  await p.fire('fix');
  expect(await p.ended(id)).toMatchObject({ outcome: 'met' });
  expect(p.pushes('topic')).toBe(1);
});
