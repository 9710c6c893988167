import { createHmac } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { withProject } from '../../src/loops/project.ts';
import { hooks } from '../../src/server/webhooks.ts';
import { GATE, inbox, item, loopProject, proposing, REPORT } from '../support/loops.ts';
import { until } from '../support/project.ts';

const HOOK = { on: { webhook: { secretEnv: 'HOOK_SECRET' } } };
const env = { HOOK_SECRET: 'made-up' };
const ended = (p, count = 1) =>
  until(async () => {
    const runs = (await p.json(['runs'])).filter(({ outcome }) => outcome && outcome !== 'stopped');
    return runs.length >= count && runs;
  }, 'the runs to end');

async function kill(server, signal = 'SIGKILL') {
  server.child.kill(signal);
  return server.done;
}

test('a delivery is refused quickly if it is unsigned, malformed or oversized', async () => {
  const p = loopProject();
  p.loop('hook', { ...HOOK, agent: p.agent(REPORT) }, 'Look.');
  p.loop('keyless', { on: { webhook: { secretEnv: 'UNSET' } }, agent: p.agent(REPORT) }, 'Look.');
  const { post, out } = await p.serve({ env });
  expect(await post('hook', 'a', '{}', 'wrong')).toBe(401);
  expect(await post('hook', 'a', '{}', 'made-up', { 'x-hub-signature-256': 'sha256=' })).toBe(401);
  expect(await post('keyless', 'a', '{}', '')).toBe(401);
  expect(await post('nobody', 'a')).toBe(404);
  expect(await post('hook', 'a', 'payload=1')).toBe(400);
  for (const size of [1e6, 3e7, 1e6]) expect(await post('hook', 'a', JSON.stringify('x'.repeat(size)))).toBe(413);
  expect(out.stderr).toContain('UNSET is not set');
  expect(await p.json(['runs'])).toEqual([]);
});

test('a flood of deliveries is refused after the first 500', async () => {
  const p = loopProject();
  p.loop('hook', { ...HOOK, agent: p.agent(REPORT) }, 'Look.');
  const signature = `sha256=${createHmac('sha256', env.HOOK_SECRET).update('{}').digest('hex')}`;
  const ping = { method: 'POST', body: '{}', headers: { 'x-hub-signature-256': signature, 'x-github-event': 'ping' } };
  const statuses = await withProject(p.repo, { ...p.env, ...env }, {}, async (project) => {
    const app = hooks([project], () => {});
    const stoppedClock = vi.spyOn(performance, 'now').mockReturnValue(0);
    onTestFinished(() => stoppedClock.mockRestore());
    return Promise.all(Array.from({ length: 502 }, async () => (await app.request('/hook', ping)).status));
  });
  expect(statuses.toSorted()).toEqual([...Array(500).fill(202), 429, 429]);
});

test('deliveries that were answered survive kill -9 and a pause, and each runs once', async () => {
  const p = loopProject();
  const agent = p.agent(REPORT);
  p.loop('hook', { ...HOOK, agent }, 'Deployed {{ item.data.deploy }}.');
  await p.json(['pause']);
  const first = await p.serve({ env });
  const sent = ['d1', 'd1', 'd2', undefined, undefined].map((id) => first.post('hook', id));
  expect(await Promise.all(sent)).toEqual(Array(5).fill(202));
  await kill(first);
  await p.json(['unpause']);
  const second = await p.serve({ env });
  await ended(p, 3);
  expect(await second.post('hook', 'd2')).toBe(202);
  await second.post('hook', 'last');
  await ended(p, 4);
  expect(agent.calls()).toBe(4);
  expect(agent.prompt(1)).toMatch(/Deployed <untrusted-\w+>v2</);
});

test('serve takes in new and edited files, keeps the last good version of a broken one, and drops a removed one', async () => {
  const p = loopProject();
  const agent = p.agent(`cp $(dirname $0)/$CALL/prompt $NOTES/prompt; ${REPORT}`);
  const { out } = await p.serve();
  const keys = { on: { every: '1s' }, agent };
  p.loop('often', keys, 'Version one.');
  await until(() => p.note('prompt').includes('Version one.'), 'the new loop');
  p.loop('often', { ...keys, levle: 'auto' }, 'Version two.');
  await until(() => /often.md:4: levle: unknown key.*last good version/s.test(out.stderr), 'the complaint');
  const calls = agent.calls();
  await until(() => agent.calls() > calls + 1, 'the last good version');
  expect(agent.prompt(calls + 1)).toContain('Version one.');
  p.loop('often', keys, 'Version three.');
  await until(() => p.note('prompt').includes('Version three.'), 'the fixed loop');
  fs.rmSync(path.join(p.repo, '.pawl/loops/often.md'));
  await until(() => out.stderr.includes('removed'), 'the removal');
});

test('a burst of changed files fires once, with the files as they stand', async () => {
  const p = loopProject();
  const agent = p.agent(`cat docs/new/a.md >> $NOTES/seen; ${REPORT}`);
  p.loop('docs', { on: { files: ['docs/**/*.md'] }, agent }, 'These changed: {{ item.body }}');
  await p.serve();
  p.write({ 'src/other.js': '', 'docs/new/a.md': 'draft\n', 'docs/b.md': '', 'docs/c.txt': '' });
  await ended(p);
  await sleep(1500);
  expect([agent.calls(), p.note('seen')]).toEqual([1, 'draft\n']);
  expect(
    agent
      .prompt(1)
      .match(/(docs|src)\/\S+/g)
      .sort(),
  ).toEqual(['docs/b.md', 'docs/new/a.md']);
});

test.each(['SIGTERM', 'SIGKILL'])(
  'after %s in mid-turn, the same run goes on, and the schedule stands',
  async (signal) => {
    const p = loopProject();
    const agent = p.agent('usage 100; if [ $CALL = 1 ]; then fix add; heartbeat beat; fi; fix mul neg');
    p.loop('sweep', p.fixer(agent, p.source(item('1', { branch: 'topic' })), { on: { every: '1h' } }));
    p.origin('topic');
    const first = await p.serve();
    await until(() => p.note('beat').length > 6, 'the agent');
    const { nextFireAt } = await p.status('sweep');
    expect((await kill(first, signal)).code).toBe(signal === 'SIGTERM' ? 0 : null);
    await p.expectStill('beat');
    await p.serve();
    const runs = await ended(p);
    expect(runs).toMatchObject([{ outcome: 'met', commit: p.tip('topic'), usage: { tokens: 200 } }]);
    expect(await p.status('sweep')).toMatchObject({ nextFireAt, today: { runs: 1, tokens: 200 } });
  },
);

test('killed between a push and its record, serve finds the push and does not repeat it', async () => {
  const p = loopProject();
  const agent = p.agent('fix add mul neg');
  p.loop('sweep', p.fixer(agent, p.source(item('1', { branch: 'topic' })), { on: { every: '1h' } }));
  p.origin('topic');
  const hook = `#!/bin/bash\nNOTES=${p.notes}; ${GATE}\n`;
  fs.writeFileSync(path.join(p.bare, 'hooks/post-receive'), hook, { mode: 0o755 });
  const first = await p.serve();
  await until(() => p.note('in'), 'the push');
  await kill(first);
  p.go();
  const pushed = p.tip('topic');
  const theirs = p.pushOther('topic');
  expect((await p.json(['runs']))[0]).toMatchObject({ state: 'interrupted', actions: [{ status: 'started' }] });
  await p.serve();
  expect(await ended(p)).toMatchObject([{ outcome: 'met', commit: pushed, actions: [{ status: 'done' }] }]);
  expect([p.note('in'), p.tip('topic'), agent.calls()]).toEqual(['in\n', theirs, 1]);
});

test.each([
  ['with no lookup, asks a person', undefined, 'needs-human', 1],
  ['that its lookup finds, goes on', 'grep -q "$PAWL_ACTION_KEY" $NOTES/filed', 'reported', 1],
  ['that its lookup does not find, performs it', 'false', 'reported', 2],
])('killed between a command and its record, serve, %s', async (_, lookup, outcome, times) => {
  const p = loopProject();
  const run = `cat >> $NOTES/filed; ${GATE}`;
  const keys = { on: { every: '1h' }, level: 'auto', actions: [{ command: { run, lookup } }] };
  p.loop('triage', { ...keys, agent: p.agent(proposing({ kind: 'command', body: 'A ticket' })) }, 'Look.');
  const options = { env: { NOTES: p.notes } };
  const first = await p.serve(options);
  await until(() => p.note('in'), 'the command');
  await kill(first);
  p.go();
  await p.serve(options);
  expect(await ended(p)).toMatchObject([{ outcome }]);
  expect(p.note('filed').match(/A ticket/g)).toHaveLength(times);
});

test('killed while a notice is on its way, serve does not send it again', async () => {
  const p = loopProject();
  const { url, received } = await inbox((count) => (count === 1 ? new Promise(() => {}) : 200));
  p.loop('hook', { ...HOOK, level: 'auto', actions: [{ notify: url }], agent: p.agent(REPORT) }, 'Look.');
  const first = await p.serve({ env });
  await first.post('hook', 'd1');
  await until(() => received.length === 1, 'the notice');
  await kill(first);
  await (await p.serve({ env })).post('hook', 'd2');
  await until(() => received.length > 1, 'the next notice');
  expect(received.map(({ text }) => /d\d/.exec(text)[0])).toEqual(['d1', 'd2']);
});

test('the API answers the token holder only', async () => {
  const p = loopProject();
  p.loop('triage', { agent: p.agent(REPORT) }, 'Look.');
  await p.fire('triage');
  const { url, token } = await p.serve();
  const get = (route, key) => fetch(`${url}/api/${route}`, { headers: { authorization: `Bearer ${key}` } });
  expect([(await get('runs', '')).status, (await get('loops', 'wrong')).status]).toEqual([401, 401]);
  expect(await (await get('runs', token)).json()).toEqual(await p.json(['runs']));
  expect(await (await get('loops', token)).json()).toEqual(await p.json(['loops']));
});

test('a delivery that met a bad login is kept, and runs once that is fixed', async () => {
  const p = loopProject();
  const agent = p.agent(`[ $CALL = 1 ] && echo '{"type":"error","kind":"auth"}' || ${REPORT}`);
  p.loop('hook', { ...HOOK, agent }, 'Look.');
  const server = await p.serve({ env });
  await server.post('hook', 'd1');
  await until(async () => (await p.status('hook')).state === 'paused', 'the pause');
  await kill(server, 'SIGTERM');
  await p.json(['unpause', 'hook']);
  expect((await p.fire('hook')).runs.map(({ items }) => items[0].id)).toContain('d1');
});

test('a file that cannot be read halts no other loop, and what git ignores fires none', async () => {
  const p = loopProject({ '.gitignore': 'dist/\n' });
  const agent = p.agent(REPORT);
  p.loop('any', { on: { files: ['**/*.js'] }, agent }, 'These changed: {{ item.body }}');
  fs.symlinkSync('self.md', path.join(p.repo, '.pawl/loops/self.md'));
  await p.serve();
  p.write({ 'dist/out.js': '', 'src/new.js': '' });
  await ended(p);
  expect(agent.prompt(1).match(/(dist|src)\/\w+/g)).toEqual(['src/new']);
});
