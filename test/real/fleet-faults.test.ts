// One loop run through each fault. Every call of the agent writes down what it says that it spent.
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Journal } from '../../src/runs/journal.ts';
import { Store } from '../../src/store/store.ts';
import { item } from '../support/loops.ts';
import { until } from '../support/project.ts';
import { fleetProject } from './support/fleet.ts';

/** The first turn mends one function. The second spends, and goes on until it is ended. The next mends the rest. */
const SCRIPT = `basename $HOME >> $NOTES/workers
spend() { echo $1 >> $NOTES/spent; usage $1 0.25; }
case $CALL in
  1) spend 100; fix add;;
  2) spend 20; heartbeat turn;;
  *) spend 3; grep -q 777 src/add.js || fix mul neg;;
esac`;

async function inMidTurn() {
  const p = await fleetProject();
  await Promise.all([p.worker('a'), p.worker('b')]);
  p.loop('fix', p.fixer(p.agent(SCRIPT), p.source(item('1', { branch: 'topic' }))));
  p.publish();
  const fired = p.fire('fix');
  await until(() => p.note('turn'), 'the second turn', 90_000);
  const [{ id }] = await p.json(['runs']);
  await until(async () => (await p.json(['show', id])).usage.tokens === 120, 'its spend');
  return { p, id, fired, name: p.lines('workers')[1] };
}

async function expectExact({ p, id, fired }) {
  const { runs } = await fired;
  expect(runs).toMatchObject([{ id, outcome: 'met', actions: [{ kind: 'push', status: 'done' }] }]);
  expect(p.lines('spent')).toEqual(['100', '20', '3']);
  expect((await p.json(['show', id], p.machine('elsewhere'))).usage).toEqual({ tokens: 123, costUsd: 0.75 });
  expect([p.pushes('topic'), p.tip('topic')]).toEqual([1, runs[0].commit]);
  await p.expectStill('turn');
  await until(() => p.refs().length === 0, 'the checkpoints to go from origin');
}

async function untilStill(p) {
  for (let before = ''; before !== p.note('turn'); await sleep(1000)) before = p.note('turn');
  // An agent that nobody ends has 600 beats.
  expect(p.lines('turn').length).toBeLessThan(400);
}

describe('a run ends with exact spend and one push', () => {
  test('after its worker is killed in mid-turn', { tags: ['smoke'] }, async () => {
    const run = await inMidTurn();
    const { p, name } = run;
    p.workers[name].child.kill('SIGKILL');
    await expectExact(run);
    expect(p.lines('workers')).toEqual([name, name, name === 'a' ? 'b' : 'a']);
  });

  test('after its worker is frozen and woken', async () => {
    const run = await inMidTurn();
    const { p, name, id } = run;
    const { child, out } = p.workers[name];
    child.kill('SIGSTOP');
    await untilStill(p);
    await until(() => p.lines('workers').length === 3, 'the other worker', 90_000);
    child.kill('SIGCONT');
    await until(() => out.stderr.includes(`Run ${id} has gone to another process`), 'the fence');
    await expectExact(run);
    expect(p.lines('workers')[2]).not.toBe(name);
    expect(child.exitCode).toBe(null);
  });

  test('after it has gone to another while no clock of its worker moved', async () => {
    const run = await inMidTurn();
    const { p, id } = run;
    const store = await Store.open(p.env.PAWL_HOME, p.env.PAWL_DATABASE_URL);
    onTestFinished(() => store.close());
    // A stand-in for the successor, which has worked for so long that the first worker has no tick to write.
    const successor = { pid: 1, started: 'never', mark: 'successor', space: 'elsewhere' };
    await store.handOver(id, (await store.find(id)).driver, successor);
    const journal = await Journal.open(store, id, successor);
    journal.workedMs = () => 120_000;
    journal.emit({ type: 'tick' });
    await journal.flush();
    await untilStill(p);
    await store.handOver(id, successor, undefined);
    await expectExact(run);
  });

  test.for(['postgres', 'temporal'])('after %s is restarted', { tags: ['smoke'] }, async (server) => {
    const run = await inMidTurn();
    const { p } = run;
    await p[server].stop(server === 'postgres' ? 'SIGQUIT' : 'SIGKILL');
    await untilStill(p);
    // Longer than a lease and a heartbeat last.
    await sleep(7000);
    expect(p.lines('spent')).toHaveLength(2);
    await p[server].start();
    await expectExact(run);
    expect(Object.values(p.workers).map(({ child }) => child.exitCode)).toEqual([null, null]);
  });
});
