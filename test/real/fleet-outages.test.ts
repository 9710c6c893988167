// What is away for a while must cost a run neither its work nor its turns, and must not leave it stuck.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { GATE, REPORT } from '../support/loops.ts';
import { expectOutcome, QUICK, until } from '../support/project.ts';
import { fleetProject } from './support/fleet.ts';

async function untilStill(p, name, most = 200) {
  for (let before = ''; before !== p.note(name); await sleep(1000)) before = p.note(name);
  // An agent that nobody ends has 600 beats.
  expect(p.lines(name).length).toBeLessThan(most);
}

/** Freezes a worker until what writes to `name` has been ended. */
async function freezeDuring(p, { child }, name) {
  await until(() => p.note(name), name, 90_000);
  child.kill('SIGSTOP');
  await untilStill(p, name);
  await sleep(1000);
  child.kill('SIGCONT');
}

test('each freeze ends a check or a candidate’s agent, and neither counts as failed', async () => {
  const p = await fleetProject();
  const worker = await p.worker('a');
  const agent = p.agent(`[ $PAWL_CANDIDATE = 2 ] && exit; usage 10
    for name in first second; do [ -f $NOTES/$name ] || heartbeat $name; done; fix add mul neg`);
  const beats = `${p.notes}/check`;
  const check = `[ -f ${beats} ] || for _ in $(seq 600); do echo x >> ${beats}; sleep 0.1; done; ${QUICK}`;
  const flags = ['--check', check, '--fleet', '--detach', '--fanout', '2', '--max-turns', '1'];
  const { id } = await p.json(p.goalArgs(agent, ...flags));
  for (const name of ['check', 'first', 'second']) await freezeDuring(p, worker, name);
  expect(await p.ended(id)).toMatchObject({ outcome: 'met', usage: { tokens: 30 } });
  expect((await p.pawl(['show', id, '--json'])).stdout).not.toContain('SIGKILL');
});

test('a checkpoint waits for an origin that is away, and its turn is not paid for again', async () => {
  const p = await fleetProject();
  const workers = await Promise.all(['a', 'b'].map((name) => p.worker(name)));
  const agent = p.agent(`usage 10; fix add mul neg; ${GATE}`);
  const { id } = await p.hand(agent);
  await until(() => p.note('in'), 'the turn');
  fs.renameSync(p.bare, `${p.bare}.away`);
  p.go();
  await until(() => workers.some(({ out }) => out.stderr.includes('git push failed')), 'the push');
  await sleep(8000);
  fs.renameSync(`${p.bare}.away`, p.bare);
  expect(await p.ended(id)).toMatchObject({ outcome: 'met', usage: { tokens: 10 }, warnings: [] });
});

test('the wait for origin does not use up the time of a run with candidates, and a stop outlasts a short one', async () => {
  const p = await fleetProject();
  await p.worker('a');
  const agent = p.agent(`touch $NOTES/turn-$CALL; fix add mul neg; ${GATE}`);
  const { id } = await p.hand(agent, '--fanout', '2', '--max-time', '25s');
  const other = await p.hand(agent);
  await until(() => fs.existsSync(`${p.notes}/turn-3`), 'the turns');
  fs.renameSync(p.bare, `${p.bare}.away`);
  p.go();
  await sleep(20_000);
  const stopped = p.json(['stop', other.id]);
  // Longer than from one try to the next.
  await sleep(8000);
  fs.renameSync(`${p.bare}.away`, p.bare);
  expect(await stopped).toMatchObject({ outcome: 'stopped', warnings: [] });
  expectOutcome(await p.ended(id), 'met');
});

test('a worker drains while origin hangs, and leaves nothing behind', async () => {
  const p = await fleetProject({ env: { PAWL_FAILOVER: '3s' } });
  const { child } = await p.worker('a', ['--drain', '1s']);
  const { id } = await p.hand(p.agent(`fix add mul neg; ${GATE}`));
  await until(() => p.note('in'), 'the turn');
  const hook = path.join(p.bare, 'hooks/pre-receive');
  fs.writeFileSync(hook, `#!/bin/sh\nfor _ in $(seq 900); do echo x >> ${p.notes}/hook; sleep 0.1; done\n`, {
    mode: 0o755,
  });
  p.go();
  await until(() => p.note('hook'), 'the push');
  child.kill('SIGTERM');
  await until(() => child.exitCode === 0, 'the worker to end');
  await untilStill(p, 'hook', 800);
  fs.rmSync(hook);
  await p.worker('b');
  expectOutcome(await p.ended(id), 'met');
});

test('a run whose first push fails is stopped, blames no check, and can be resumed', async () => {
  const p = await fleetProject();
  p.commit({ 'README.md': 'not on origin\n' });
  const hook = path.join(p.bare, 'hooks/pre-receive');
  fs.writeFileSync(hook, '#!/bin/sh\necho read-only today; exit 1\n', { mode: 0o755 });
  expect((await p.hand(p.agent('fix add mul neg'))).error.message).toContain('read-only today');
  const [run] = await p.json(['runs']);
  expect(run).toMatchObject({ outcome: 'stopped', reason: expect.stringContaining('could not be pushed') });
  fs.rmSync(hook);
  await p.worker('a');
  expectOutcome(await p.json(['resume', run.id]), 'met');
});

test('whoever follows a run can leave while the database is away', async () => {
  const p = await fleetProject();
  await p.worker('a');
  const args = p.goalArgs(p.agent(`echo x >> $NOTES/turns; fix add mul neg; ${GATE}`), '--check', QUICK, '--fleet');
  const [leaves, stops, stays] = [1, 2, 3].map(() => p.start(args));
  await until(() => p.lines('turns').length === 3, 'the turns');
  await p.postgres.stop('SIGQUIT');
  await sleep(1000);
  leaves.child.kill('SIGTERM');
  stops.child.kill('SIGINT');
  await until(() => [leaves, stops].every(({ child }) => child.exitCode !== null), 'both to end');
  expect(stops.out.stderr).toContain('may go on. To stop it: pawl stop');
  p.go();
  await p.postgres.start();
  expect((await stays.done).code).toBe(0);
});

test('a checkpoint that origin refuses goes to a person with its work, and another worker goes on from there', async () => {
  const p = await fleetProject();
  await p.worker('a');
  const agent = p.agent(`usage 10; fix add mul neg; ${GATE}`);
  const { id } = await p.hand(agent);
  await until(() => p.note('in'), 'the turn');
  const hook = path.join(p.bare, 'hooks/pre-receive');
  fs.writeFileSync(hook, '#!/bin/sh\necho too large; exit 1\n', { mode: 0o755 });
  p.go();
  expect(await p.ended(id)).toMatchObject({ outcome: 'needs-human', reason: expect.stringContaining('too large') });
  fs.rmSync(hook);
  p.workers.a.child.kill('SIGTERM');
  await Promise.all([p.workers.a.done, p.worker('b')]);
  const run = await p.json(['resume', id]);
  expect([run.outcome, agent.calls(), p.at(run.branch, 'src/add.js')]).toEqual([
    'met',
    1,
    expect.stringContaining('a + b'),
  ]);
});

test('work with a secret reaches other machines and not origin, until it is approved', {
  tags: ['smoke'],
}, async () => {
  const p = await fleetProject();
  await p.worker('a');
  const token = `ghp_${'aB3dE5fG7hI9'.repeat(3)}`;
  const { id } = await p.hand(p.agent(`fix add mul neg; echo ${token} > fixture.txt`));
  expect((await p.ended(id)).approval.doubts).toMatchObject([{ kind: 'secret' }]);
  expect((await p.pawl(['diff', id])).stdout).toContain('fixture.txt');
  for (const gitDir of [p.bare, '.git'])
    expect(p.git('--git-dir', gitDir, 'cat-file', '--batch-all-objects', '--batch')).not.toContain(token);
  p.workers.a.child.kill('SIGTERM');
  await Promise.all([p.workers.a.done, p.worker('b')]);
  const run = await p.json(['approve', id]);
  expect([run.outcome, p.at(run.branch, 'fixture.txt')]).toEqual(['met', token]);
  expect(p.refs()).toEqual([`refs/pawl/${id}/${run.commit.slice(0, 12)}`]);
});

test('a run goes on when Temporal has lost its workflow, and stops and drains while Temporal is away', async () => {
  const p = await fleetProject();
  const worker = await p.worker('a');
  const { id } = await p.hand(p.agent(`if [ $CALL = 1 ]; then fix add; ${GATE}; else heartbeat turn; fi`));
  await until(() => p.note('in'), 'the turn');
  await (await p.client()).workflow.getHandle(`pawl-run-${id}`).terminate();
  p.go();
  await until(() => p.note('turn'), 'the second turn');
  await p.temporal.stop('SIGKILL');
  await untilStill(p, 'turn');
  expect(await p.json(['stop', id])).toMatchObject({ outcome: 'stopped' });
  expect((await p.pawl(['doctor'])).stdout).toContain('Could not use Temporal');
  worker.child.kill('SIGTERM');
  await until(() => worker.child.exitCode === 0, 'the worker to end');
  const late = await p.pawl(['worker'], p.machine('a'));
  expect([late.code, late.stderr]).toEqual([1, expect.stringContaining('Could not use Temporal')]);
});

test('loops are fired by hand on an origin with no default branch, and from a mirror that git left locked', async () => {
  const p = await fleetProject();
  p.git('--git-dir', p.bare, 'symbolic-ref', 'HEAD', 'refs/heads/unborn');
  const first = await p.worker('a');
  p.loop('look', { agent: p.agent(REPORT) }, 'Look.');
  expect((await p.pawl(['fleet', 'add'])).stderr).toContain('default branch');
  for (const _ of ['cloned', 'fetched']) expect(await p.outcomes('look')).toEqual(['reported']);

  first.child.kill('SIGKILL');
  const mirrors = path.join(p.machine('a').env.PAWL_HOME, 'mirrors');
  fs.writeFileSync(path.join(mirrors, fs.readdirSync(mirrors)[0], 'origin/.git/index.lock'), '');
  p.git('--git-dir', p.bare, 'symbolic-ref', 'HEAD', 'refs/heads/main');
  await first.done;
  await p.worker('a');
  expect(await p.outcomes('look')).toEqual(['reported']);
});

test('the wait for the database does not use up the time of a run with candidates', async () => {
  const p = await fleetProject();
  await p.worker('a');
  const agent = p.agent('[ -e $NOTES/go ] || heartbeat turn; fix add mul neg');
  const { id } = await p.hand(agent, '--fanout', '2', '--max-time', '25s');
  await until(() => p.note('turn'), 'the turn');
  await p.postgres.stop('SIGQUIT');
  await sleep(26_000);
  p.go();
  await p.postgres.start();
  expectOutcome(await p.ended(id), 'met');
});

test('a run that comes back to a worker does not find what it left there in mid-turn', async () => {
  const p = await fleetProject();
  const agent = p.agent(`case $CALL in
    1) touch stale.txt; heartbeat first;;
    2) fix add;;
    3) heartbeat second;;
    *) fix mul neg;;
  esac`);
  const { id } = await p.hand(agent);
  for (const [name, turn] of Object.entries({ a: 'first', b: 'second' })) {
    const { child } = await p.worker(name);
    await until(() => p.note(turn), `the turn on ${name}`, 90_000);
    child.kill('SIGKILL');
  }
  await p.worker('a');
  expect(await p.ended(id)).toMatchObject({ outcome: 'met', fleet: { worker: 'a' } });
  expect((await p.pawl(['diff', id])).stdout).not.toContain('stale.txt');
});
