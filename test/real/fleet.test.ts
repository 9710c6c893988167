// Goals on a fleet: real Temporal, real PostgreSQL, and workers that share no folder but origin.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { served } from '../support/api.ts';
import { GATE } from '../support/loops.ts';
import { expectOutcome, QUICK, until } from '../support/project.ts';
import { FEATURE, featureFixing, planner } from '../support/team.ts';
import { fleetProject, historiesOf, record } from './support/fleet.ts';
import { gateway, requireTls } from './support/tls.ts';

const ONE_A_TURN = 'basename $HOME >> $NOTES/workers; usage 10; fix $(grep -l 777 src/* | head -1 | cut -c5-7)';

/** Every text in a history, its payloads decoded. */
const textOf = (histories) =>
  JSON.stringify(histories, (key, value) => (key === 'data' ? Buffer.from(value, 'base64').toString() : value));

test('a goal stays on its worker, continues as new, and tells Temporal nothing but ids', {
  tags: ['smoke'],
}, async () => {
  const p = await fleetProject({ env: { PAWL_HISTORY_STEPS: '4' } });
  await Promise.all(['a', 'b'].map((name) => p.worker(name)));
  const agent = p.agent(`echo "transcript of $CALL"; env > $NOTES/env; ${ONE_A_TURN}`);
  p.write({ 'draft.txt': 'not committed' });
  const run = await p.quick(agent, '--fleet');
  expectOutcome(run, 'met');
  expect(run).toMatchObject({ turns: 3, usage: { tokens: 30 }, fleet: { worker: p.lines('workers')[0] } });
  expect(new Set(p.lines('workers')).size).toBe(1);
  expect(p.note('env')).not.toMatch(/PAWL_(DATABASE|TEMPORAL)/);
  expect(run.warnings).toEqual([expect.stringContaining('--send-uncommitted')]);
  expect(p.git('ls-tree', '--name-only', run.branch)).not.toContain('draft.txt');
  expect(p.git('rev-parse', run.branch)).toBe(run.commit);

  const elsewhere = p.machine('elsewhere');
  expect((await p.pawl(['logs', run.id], elsewhere)).stdout).toMatch(/transcript of 1.*transcript of 3/s);
  await until(() => p.refs().length === 1, 'all but the result to go from origin');
  expect((await p.pawl(['diff', run.id], elsewhere)).stdout).toContain('+module.exports = (a, b) => a * b;');
  const clone = path.join(elsewhere.cwd, 'clone');
  p.git('clone', '-q', p.bare, clone);
  expect((await p.json(['apply', run.id], { ...elsewhere, cwd: clone })).files).toHaveLength(3);
  expect(await p.json(['runs', '--here'], { ...elsewhere, cwd: clone })).toHaveLength(1);
  expect(p.git('--git-dir', p.bare, 'branch', '--format=%(refname:short)')).toBe('main\ntopic');

  const client = await p.client();
  const histories = await until(async () => {
    const all = await historiesOf(client);
    return all.filter(({ status }) => status === 'COMPLETED').length === 2 && all;
  }, 'the workflows to end');
  expect(histories.filter(({ status }) => status === 'CONTINUED_AS_NEW').length).toBeGreaterThan(1);
  expect(textOf(histories)).toContain(`"step\\":\\"checkpoint`);
  expect(textOf(histories)).not.toMatch(
    new RegExp(`transcript|Make the tests|${new URL(p.postgres.address).password}`),
  );
  record('goal', histories);

  await p.json(['gc', '--older-than', '0s']);
  expect(p.refs()).toEqual([]);
});

test('gc leaves on origin a result that is nowhere else, unless told otherwise, and says what it removes', async () => {
  const p = await fleetProject();
  await p.worker('a');
  const { id } = await p.hand(p.agent('echo said; fix add mul neg'));
  await p.ended(id);
  await until(() => p.refs().length === 1, 'all but the result to go from origin');
  const gc = ['gc', '--older-than', '0s'];
  expect((await p.json([...gc, '--results', '--dry-run'])).fleet).toEqual({ logs: 1, refs: 1, keptResults: [] });
  expect((await p.pawl(['logs', id], p.machine('b'))).stdout).toContain('said');
  expect((await p.pawl(gc)).stdout).toMatch(new RegExp(`logs of 1 run from the database.*keeps 1 result.*${id}`, 's'));
  expect((await p.pawl(['logs', id], p.machine('c'))).stdout).toBe('');
  expect((await p.pawl(['diff', id], p.machine('c'))).stdout).toContain('a * b');
  expect((await p.json([...gc, '--results'])).fleet).toEqual({ logs: 0, refs: 1, keptResults: [] });
  expect(p.refs()).toEqual([]);
});

test('gc on a worker takes ended runs out of its mirror, beside a run that goes on', async () => {
  const p = await fleetProject();
  await p.worker('a');
  const ended = await p.quick(p.agent('fix add mul neg'), '--fleet');
  const { id } = await p.hand(p.agent(`if [ $CALL = 1 ]; then fix add; else ${GATE}; fix mul neg; fi`));
  await until(() => p.note('in'), 'the second turn');
  const mirrors = path.join(p.machine('a').env.PAWL_HOME, 'mirrors');
  const refs = () => p.git('-C', path.join(mirrors, fs.readdirSync(mirrors)[0], 'origin'), 'for-each-ref');
  const [abandoned, cloning] = [0, Date.now() / 1000].map((since) => {
    const clone = path.join(mirrors, fs.readdirSync(mirrors)[0], `origin.${crypto.randomUUID()}`);
    fs.mkdirSync(clone);
    fs.utimesSync(clone, since, since);
    return clone;
  });
  await p.json(['gc'], p.machine('a'));
  expect([abandoned, cloning].map(fs.existsSync)).toEqual([false, true]);
  expect(refs()).toContain(`pawl/${ended.id}`);
  await p.json(['gc', '--older-than', '0s'], p.machine('a'));
  expect(refs()).not.toContain(`pawl/${ended.id}`);
  expect(refs()).toContain(`pawl/${id}`);
  p.go();
  expect(await p.ended(id)).toMatchObject({ outcome: 'met', turns: 2, warnings: [] });
});

test('it works on a PostgreSQL that asks for TLS, and trusts only the authority that it is given', async () => {
  const p = await fleetProject();
  const url = await requireTls(p.notes, p.postgres);
  p.env.PAWL_DATABASE_URL = url;
  await p.worker('a');
  expectOutcome(await p.quick(p.agent('fix add mul neg'), '--fleet'), 'met');
  for (const [PAWL_DATABASE_URL, message] of [
    [p.postgres.address, /no encryption/],
    [url.replace(/&.*/, ''), /certificate/],
    [url.replace('ca.pem', 'absent.pem'), /absent\.pem/],
  ]) {
    const { code, stderr } = await p.pawl(['runs'], { env: { PAWL_DATABASE_URL } });
    expect([code > 0, stderr]).toEqual([true, expect.stringMatching(message)]);
    expect(stderr).not.toMatch(/\n\s+at /);
  }
});

test('notes, a stop and an approval reach a run as signals, from any machine', async () => {
  const p = await fleetProject();
  await p.worker('a');
  const agent = p.agent('if [ $CALL = 1 ]; then fix add; heartbeat turn; else fix mul neg; echo more >> README.md; fi');
  const { id } = await p.hand(agent, '--review', 'README.md');
  const elsewhere = p.machine('elsewhere');
  await until(() => p.note('turn'), 'the turn');
  await p.json(['note', id, 'Mind the sign'], elsewhere);
  expect(await p.json(['stop', id], elsewhere)).toMatchObject({ outcome: 'stopped' });
  await p.expectStill('turn');
  expectOutcome(await p.json(['resume', id], elsewhere), 'needs-human');
  expect(agent.prompt(2)).toContain('Mind the sign');
  await until(async () => (await p.json(['fleet'])).workers[0].runs.length === 0, 'its place to be free');
  expectOutcome(await p.json(['approve', id], elsewhere), 'met');
  const histories = await historiesOf(await p.client());
  for (const word of ['note', 'stop', 'resume', 'approve'])
    expect(textOf(histories)).toContain(`"signalName":"${word}"`);
  record('signals', histories);
});

test.for([
  ['SIGINT', 'stopped'],
  ['SIGHUP', 'met'],
  ['SIGTERM', 'met'],
])('after %s to the command that follows it, a run ends as %s', async ([signal, outcome]) => {
  const p = await fleetProject();
  await p.worker('a');
  const follower = p.start(p.goalArgs(p.agent(`${GATE}; fix add mul neg`), '--check', QUICK, '--fleet'));
  await until(() => p.note('in'), 'the turn');
  follower.child.kill(signal);
  await follower.done;
  p.go();
  const [{ id }] = await p.json(['runs']);
  expectOutcome(await p.ended(id), outcome);
});

test('a slow set-up does not keep the next run from starting', async () => {
  const p = await fleetProject();
  const setup = `echo x >> ${p.notes}/set; until [ $(wc -l < ${p.notes}/set) -ge 2 ]; do sleep 0.1; done`;
  const agent = p.agent('fix add mul neg');
  const runs = [await p.hand(agent, '--setup', setup), await p.hand(agent, '--setup', setup)];
  await p.worker('a');
  for (const { id } of runs) expectOutcome(await p.ended(id), 'met');
});

test('stops hold while a worker is taking the runs up', async () => {
  const p = await fleetProject();
  const agent = p.agent('heartbeat turn');
  const runs = [];
  while (runs.length < 6) runs.push(await p.hand(agent));
  await p.worker('a', ['--runs', '6']);
  const stopped = await Promise.all(runs.map(({ id }) => p.json(['stop', id])));
  expect(stopped.map(({ outcome }) => outcome)).toEqual(runs.map(() => 'stopped'));
  await until(async () => (await p.json(['fleet'])).workers[0].runs.length === 0, 'its places to be free');
});

test('a worker that is told to end finishes its turn, and the run goes on at another', async () => {
  const p = await fleetProject();
  const first = await p.worker('a');
  const { id } = await p.hand(p.agent(`${GATE}; ${ONE_A_TURN}`));
  await until(() => p.note('in'), 'the turn');
  await p.worker('b');
  first.child.kill('SIGTERM');
  await until(async () => (await p.json(['fleet'])).workers[0].draining, 'the drain');
  p.go();
  expect((await first.done).code).toBe(0);
  expect(await p.ended(id)).toMatchObject({ outcome: 'met', turns: 3, usage: { tokens: 30 }, warnings: [] });
  expect(p.lines('workers')).toEqual(['a', 'b', 'b']);
  expect((await p.json(['fleet'])).workers).toMatchObject([{ name: 'b' }]);
  record('drain', await historiesOf(await p.client()));
});

test('a turn that outlasts the drain is cut short, and its work is kept', async () => {
  const p = await fleetProject();
  const first = await p.worker('a', ['--drain', '1s']);
  const { id } = await p.hand(p.agent('if [ $CALL = 1 ]; then fix add; heartbeat turn; else fix mul neg; fi'));
  await until(() => p.note('turn'), 'the turn');
  first.child.kill('SIGTERM');
  expect((await first.done).code).toBe(0);
  await p.expectStill('turn');
  expect(await p.json(['show', id])).toMatchObject({ state: 'queued' });
  await p.worker('b');
  expect(await p.ended(id)).toMatchObject({ outcome: 'met', fleet: { worker: 'b' } });
});

test('a run waits for a worker that has room and its agent, and can be stopped meanwhile', async () => {
  const p = await fleetProject();
  await p.worker('a', ['--runs', '1']);
  expect((await p.pawl(['worker'], p.machine('a'))).stderr).toContain('Another worker');
  const unserved = await p.hand({ spec: 'claude' });
  expect(unserved.warnings).toEqual([expect.stringContaining('No worker has claude')]);
  const agent = p.agent(`echo + >> $NOTES/log; sleep 1; fix add mul neg; echo - >> $NOTES/log`);
  for (const { id } of [await p.hand(agent), await p.hand(agent)]) expectOutcome(await p.ended(id), 'met');
  expect(p.lines('log')).toEqual(['+', '-', '+', '-']);
  expect(await p.json(['show', unserved.id])).toMatchObject({ state: 'queued', fleet: { worker: null } });
  expect(await p.json(['stop', unserved.id])).toMatchObject({ outcome: 'stopped', turns: 0 });
});

test('uncommitted work is sent when the user says so, and a plan goes on after its worker is killed', async () => {
  const p = await fleetProject();
  await Promise.all(['a', 'b'].map((name) => p.worker(name)));
  p.write({ 'draft.txt': 'not committed' });
  const agent = p.agent(
    `${FEATURE}; basename $HOME >> $NOTES/workers; usage 100; [ $CALL = 2 ] && heartbeat turn; test -f draft.txt && fix $wanted`,
  );
  const plan = planner(p, ['add', 'mul', 'neg'].map(featureFixing));
  const { id } = await p.hand(agent, '--send-uncommitted', '--plan', '--planner', plan.spec);
  await until(async () => p.note('turn') && (await p.json(['show', id])).usage.tokens === 207, 'the second feature');
  p.workers[p.lines('workers')[0]].child.kill('SIGKILL');
  expect(await p.ended(id)).toMatchObject({ outcome: 'met', features: { passed: 3 }, usage: { tokens: 407 } });
  await until(() => p.refs().length === 1, 'the features’ refs to go');
  record('failover', await historiesOf(await p.client()));
});

test('the board starts a goal on the fleet, and has its diff and its logs', async () => {
  const p = await fleetProject();
  await p.worker('a');
  const board = await served(p);
  const goal = { text: 'Mend it', checks: [QUICK], agent: p.agent('echo working; fix add mul neg').spec };
  const { value } = await board.post('runs', goal);
  expect(await board.ended(value.id)).toMatchObject({ outcome: 'met', fleet: { worker: 'a' } });
  expect(JSON.stringify(await board.get('board'))).toContain(value.id);
  expect(JSON.stringify(await board.get(`runs/${value.id}/diff`))).toContain('src/mul.js');
  const log = /\d+-turn-1-build\.log/.exec(JSON.stringify(await board.get(`runs/${value.id}`)));
  expect(JSON.stringify(await board.get(`runs/${value.id}/files/${log}`))).toContain('working');
  expect(await p.json(['insights', '--here'])).toMatchObject({ runs: 1, met: 1 });
});

test('it works in a namespace behind TLS and an API key, and says what is wrong with any of those', async () => {
  const p = await fleetProject({ temporal: ['--namespace', 'team'], env: { PAWL_TEMPORAL_NAMESPACE: 'team' } });
  Object.assign(p.env, await gateway(p.notes, p.temporal.address, 'made-up'));
  await p.worker('a');
  expectOutcome(await p.quick(p.agent('fix add mul neg'), '--fleet'), 'met');
  const faults = [
    [{ PAWL_TEMPORAL_API_KEY: 'other' }, /wrong API key/],
    [{ PAWL_TEMPORAL_NAMESPACE: 'nobody' }, /nobody.*not found/i],
    [{ PAWL_TEMPORAL_TLS_CA: '' }, /certificate/],
    [{ PAWL_TEMPORAL_TLS_CA: 'absent.pem' }, /absent\.pem/],
    [{ PAWL_DATABASE_URL: p.postgres.address.replace('pawl:', 'pawl:x') }, /password authentication failed/],
  ];
  for (const [env, message] of faults) {
    const { code, stderr } = await p.pawl(p.goalArgs(p.agent(''), '--fleet'), { env });
    expect([code > 0, stderr]).toEqual([true, expect.stringMatching(message)]);
    expect(stderr).not.toMatch(new RegExp(`\\n\\s+at |${new URL(p.postgres.address).password}`));
  }
  expect(await p.json(['runs'])).toHaveLength(1);
});

test('a run that no worker can fetch ends with the reason, and goes on once they can', async () => {
  const p = await fleetProject({ env: { PAWL_FAILOVER: '2s' } });
  const { id } = await p.hand(p.agent('fix add mul neg'));
  fs.renameSync(p.bare, `${p.bare}.away`);
  await p.worker('a');
  expect(await p.ended(id)).toMatchObject({ outcome: 'needs-human', reason: expect.stringContaining('clone failed') });
  expect(textOf(await historiesOf(await p.client()))).not.toMatch(/clone failed|origin\.git/);
  fs.renameSync(`${p.bare}.away`, p.bare);
  expectOutcome(await p.json(['resume', id]), 'met');
});

test('a revision and a conflict go to a worker that has never seen the run, and the work lands here', async () => {
  const p = await fleetProject();
  const first = await p.worker('a');
  const script = (word) =>
    `if grep -q '^<<<<<<<' README.md; then sed -i '/^[<=>]\\{7\\}/d' README.md; else echo ${word}$CALL >> README.md; fi`;
  const runs = [];
  for (const word of ['apple', 'pear'])
    runs.push(await p.goal(p.agent(script(word)), '--fleet', '--check', `grep -q ${word}2 README.md`));
  await until(() => p.refs().length === 2, 'all but the results to go from origin');
  first.child.kill();
  await first.done;
  await p.worker('b');
  expectOutcome(await p.json(['revise', runs[0].id, 'One more']), 'met');
  expect((await p.json(['land', ...runs.map(({ id }) => id), '--push'])).failed).toEqual([]);
  expect(p.at(p.tip('main'), 'README.md')).toBe('sample\napple1\napple2\napple3\npear1\npear2');
  expect(await p.json(['show', runs[1].id])).toMatchObject({
    fleet: { worker: 'b' },
    landed: { commit: p.tip('main') },
  });
});
