import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { served } from '../support/api.ts';
import { execute } from '../support/database.ts';
import { landingProject } from '../support/landing.ts';
import { GATE, item, loopProject, REPORT } from '../support/loops.ts';
import { expectBadInput, expectOutcome, project, QUICK, ROOT, until } from '../support/project.ts';

const titles = ({ lanes }) =>
  Object.fromEntries(Object.entries(lanes).map(([lane, cards]) => [lane, cards.map(({ title }) => title)]));

test('a goal from the API is queued, started, and outlives the server', async () => {
  const p = loopProject();
  const agent = p.agent(`${GATE}; fix add mul neg`);
  const api = await served(p);
  const { status, value } = await api.post('runs', { text: 'Fix it', checks: QUICK, agent: agent.spec, queue: true });
  expect([status, value.state, agent.calls()]).toEqual([201, 'queued', 0]);
  expect(titles(await api.get('board')).todo).toEqual(['Fix it']);
  expect(await api.post(`runs/${value.id}/resume`)).toMatchObject({ status: 202, value: { state: 'running' } });
  await until(() => p.note('in'), 'the agent');
  await api.end();
  p.go();
  await p.pawl(['logs', value.id, '-f']);
  expectOutcome(await p.json(['show', value.id]), 'met');
});

test('bad input gets the message that a file or a flag would, and starts nothing', async () => {
  const p = project();
  const api = await served(p);
  const goal = { text: 'Fix it', checks: QUICK, agent: 'cmd:true' };
  const cases = [
    ['runs', { ...goal, chekcs: 'x' }, 400, /Did you mean "checks"/],
    ['runs', { ...goal, budget: { cost: 'lots' } }, 400, /budget.cost.*"lots"/],
    ['runs', { ...goal, issue: 'twelve' }, 400, /issue.*"twelve"/],
    ['runs', { ...goal, repository: '/no/such' }, 400, /\/no\/such/],
    ['runs', '[1', 400, /JSON object/],
    ['runs', { ...goal, text: 'x'.repeat(300_000) }, 413, /256 kB/],
    ['runs/none/stop', {}, 404, /no run "none"/],
    ['loops/none/fire', { dryRun: true }, 400, /unknown key "dryRun"/],
    ['pause?stop=true', {}, 400, /query: unknown key "stop"/],
    ['loops/none/fire', {}, 400, /no loop "none"/],
  ];
  for (const [route, body, status, message] of cases)
    expect(await api.post(route, body), String(message)).toMatchObject({
      status,
      value: { error: { kind: 'input', message: expect.stringMatching(message) } },
    });
  expect((await api.get('board?outcome=fine')).error.message).toMatch(/outcome.*"fine"/);
  expect(await p.json(['runs'])).toEqual([]);
});

test('an approval is refused if the run has changed since it was seen', async () => {
  const p = project();
  const first = await p.quick(p.agent('fix add mul neg; echo $CALL > src/extra.js'), '--review', 'src/extra.js');
  const second = await p.json(['resume', first.id, '--note', 'Once more']);
  const api = await served(p);
  for (const body of [{}, { seen: first.updatedAt }])
    expect((await api.post(`runs/${first.id}/approve`, body)).status).toBe(400);
  expectBadInput(await p.pawl(['approve', first.id, '--seen', first.updatedAt]), 'has changed since you saw it');
  expect((await api.post(`runs/${first.id}/approve`, { seen: second.updatedAt })).status).toBe(202);
  expect(await api.ended(first.id)).toMatchObject({ outcome: 'met', commit: second.approval.commit });
});

test('the stream reports a run in a terminal: its start, its output and its death', async () => {
  const p = loopProject();
  const api = await served(p);
  let heard = '';
  const stream = (await api.open('/api/events')).on('data', (chunk) => (heard += chunk)).on('error', () => {});
  await until(() => heard.includes('ping'), 'the stream');
  const run = p.start(p.goalArgs(p.agent(`usage 5; ${GATE}; echo pondering; sleep 100`), '--check', QUICK));
  const cardWhen = (holds) =>
    until(async () => {
      if (!/"runs":\["/.test(heard)) return false;
      heard = '';
      return Object.values((await api.get('board')).lanes)
        .flat()
        .find(holds);
    }, 'a change');
  expect(await cardWhen(({ usage }) => usage.tokens)).toMatchObject({
    doing: 'Working',
    turns: 1,
    failing: 3,
    silent: false,
  });
  p.go();
  await cardWhen(({ lastLine }) => lastLine === 'pondering');
  run.child.kill('SIGKILL');
  await cardWhen(({ state }) => state === 'interrupted');
  expect(titles(await api.get('board'))['needs-you']).toEqual(['Make the tests pass']);
  stream.destroy();
});

test('the board has what loops have not begun, and is searched and filtered', { tags: ['long'] }, async () => {
  const p = loopProject();
  p.origin();
  const source = p.source(item('1', { branch: 'main' }), item('2', { branch: 'main' }));
  p.loop('sweep', p.fixer(p.agent('fix add mul neg'), source, { level: 'assist', maxWaiting: 1 }));
  p.loop('look', { agent: p.agent(REPORT) }, 'Look.');
  await p.fire('sweep');
  const [report] = (await p.fire('look')).runs;
  const { id } = await p.json([
    'goal',
    'Cover 100% of it',
    '--check',
    QUICK,
    '--agent',
    'cmd:true',
    '--max-turns',
    '1',
  ]);
  const api = await served(p);
  const board = await api.get('board');
  expect(titles(board)).toEqual({
    todo: [],
    ready: [],
    running: [],
    'needs-you': ['Build 1 is red', 'Cover 100% of it'],
    done: ['Fired by hand'],
  });
  expect(board.waiting).toMatchObject([
    { title: 'Build 2 is red', source: { loop: 'sweep' }, reason: expect.stringMatching(/maxWaiting/) },
  ]);
  const found = async (query) => Object.values(titles(await api.get(`board?${query}`))).flat();
  expect(await found('search=%25')).toEqual(['Cover 100% of it']);
  expect(await found('search=RED+build')).toEqual(['Build 1 is red']);
  expect(await found('loop=look')).toEqual(['Fired by hand']);
  expect(await found('outcome=over-budget')).toEqual(['Cover 100% of it']);
  expect(await found('repository=/elsewhere')).toEqual([]);

  expect((await api.post(`runs/${id}/reject`)).value).toMatchObject({ outcome: 'over-budget', opinion: 'rejected' });
  expect(titles(await api.get('board')).done).toContain('Cover 100% of it');
  await api.post('loops/look/pause');
  expect((await api.get('loops')).find(({ name }) => name === 'look')).toMatchObject({
    pausedItself: true,
    lastReport: report.id,
  });
  expect((await api.post('loops/look/fire')).value.skipped).toMatchObject([
    { reason: expect.stringMatching(/paused/) },
  ]);
});

test('runs from a store of format 1 are on the board, and can be found', async () => {
  const p = project();
  const fixture = (name) => fs.readFileSync(path.join(ROOT, `test/store/fixtures/format-1.${name}`), 'utf8');
  execute(p, fixture('sql'));
  const api = await served(p);
  for (const { id, outcome } of JSON.parse(fixture('json'))) {
    expect(Object.values((await api.get(`board?search=${id}`)).lanes).flat()).toMatchObject([{ id, outcome }]);
    expect((await api.get(`runs/${id}`)).checkpoints.length).toBeGreaterThan(0);
  }
});

test('a diff has protected and sensitive files first, and a turn’s has only that turn', async () => {
  const p = project();
  const first = `fix add; echo a > A.txt; mkdir src/auth; head -c 9000 /dev/urandom > blob; printf 'x\\0 \\342\\200\\256 y\\n' > src/auth/key.js; rm README.md; ln -s A.txt README.md`;
  const run = await p.quick(
    p.agent(`if [ $CALL = 1 ]; then ${first}; else fix mul neg; echo // >> test/neg.test.js; fi`),
  );
  const api = await served(p);
  const { files } = await api.get(`runs/${run.id}/diff`);
  expect(files.slice(0, 3).map(({ path: file, care }) => [file, care])).toEqual([
    ['test/neg.test.js', 'protected'],
    ['src/auth/key.js', 'sensitive'],
    ['A.txt', undefined],
  ]);
  for (const { path: file, patch } of files) expect(patch).toContain(`diff --git a/${file}`);
  expect(files[1].patch).toContain('+x‹U+0000› ‹U+202E› y');
  expect(files.find(({ path: file }) => file === 'blob').patch).toContain('Binary files');
  expect((await api.get(`runs/${run.id}/diff?turn=2&only=true`)).files).toHaveLength(3);
  expect((await p.json(['diff', run.id, '--turn', '2', '--only'])).files).toHaveLength(3);
});

test.each([
  ['it is handed back on the board', (_, api, id) => api.post(`runs/${id}/resume`)],
  ['it is resumed by a command', (p, _, id) => p.json(['resume', id])],
  ['the server ends', (_, api) => api.end()],
])('a terminal, and all that it started, ends when %s', async (_, end) => {
  const p = project();
  const { id } = await p.quick(p.agent('true'), '--max-turns', '1');
  const api = await served(p);
  expect((await api.post(`runs/${id}/takeover`)).status).toBe(200);
  const socket = new WebSocket(`${api.url}/api/runs/${id}/terminal`, {
    headers: { authorization: `Bearer ${api.token}` },
  });
  const closed = once(socket, 'close');
  await once(socket, 'open');
  socket.send(
    JSON.stringify({
      input: `nohup sh -c 'for i in $(seq 600); do echo x >> ${p.notes}/left; sleep 0.1; done' > /dev/null &\n`,
    }),
  );
  await until(() => p.note('left'), 'the command');
  expect((await api.post(`runs/${id}/resume`, { budget: { turns: 'x' } })).status).toBe(400);
  expect((await api.get(`runs/${id}`)).terminal).toBe(true);
  await end(p, api, id);
  await closed;
  await until(
    async () => {
      const before = p.note('left');
      await new Promise((resolve) => setTimeout(resolve, 700));
      return p.note('left') === before;
    },
    'its end',
    15_000,
  );
});

test('decisions carry their token’s name, and one that is stale or names a strange commit is refused', async () => {
  const p = loopProject();
  const { id, updatedAt, commit } = await p.quick(p.agent('fix add mul neg; touch $CALL'), '--review', 'src/add.js');
  const api = await served(p, '--token', 'night shift');
  const send = (verb, body) => api.ask(`/api/runs/${id}/${verb}`, { body, token: api.named[0].token });
  const comment = { commit, path: 'src/add.js', from: 1, to: 1, text: 'Why?' };
  const refusals = [
    [{ comments: [{ ...comment, commit: '--output=x' }] }, /not of run/],
    [{ comments: [{ ...comment, from: 2 }] }, /"from" is after "to"/],
    [{ note: 'Again', budget: { turns: 1 } }, /turns ran out/],
  ];
  for (const [body, message] of refusals) expect((await send('resume', body)).value.error.message).toMatch(message);
  await send('resume', { comments: [comment], seen: updatedAt });
  await api.ended(id);
  expect(await send('reject', { seen: updatedAt })).toMatchObject({
    status: 400,
    value: { error: { message: expect.stringContaining('has changed since you saw it') } },
  });
  expect((await api.post(`runs/${id}/reject`)).status).toBe(200);
  expect((await p.pawl(['show', id])).stdout).toContain('resume by night shift, reject by operator');
  expect(await api.get(`runs/${id}/review`)).toMatchObject([{ text: 'Why?', changed: 'nothing' }]);
});

test('a server of two repositories asks which one a loop is of, and gives each its webhooks', async () => {
  const p = loopProject();
  p.env.HOOK_SECRET = 'made-up';
  p.loop('hook', { on: { webhook: { secretEnv: 'HOOK_SECRET' } }, agent: p.agent(REPORT) });
  const shop = path.join(p.root, 'shop');
  fs.cpSync(p.repo, shop, { recursive: true });
  const api = await served(p, '.', 'src', shop);
  expect((await api.get('loops')).map(({ triggers }) => triggers[0])).toEqual([
    'webhook /hooks/repo/hook',
    'webhook /hooks/shop/hook',
  ]);
  expect((await api.post('loops/hook/pause')).value.error.message).toContain('Name one of repo');
  const signature = `sha256=${createHmac('sha256', 'made-up').update('{}').digest('hex')}`;
  await api.ask('/hooks/shop/hook', { body: '{}', headers: { 'x-hub-signature-256': signature } });
  expect(await until(async () => (await api.get('runs'))[0], 'a run')).toMatchObject({ repository: shop });
});

test('met work of an older release is ready, lands only as it was seen, and an ignored comment is not called changed', async () => {
  const p = landingProject();
  const run = await p.met('a', 'test -e a.txt', 'seq 9 > a.txt; touch slot.game.save', 'sed -i s/5/five/ a.txt');
  const card = JSON.stringify({ id: run.id, outcome: 'met', source: { kind: 'goal' }, updatedAt: Date.now() });
  await execute(p, `update runs set card = '${card}'`);
  const api = await served(p);
  expect((await api.get('board')).lanes.ready).toMatchObject([{ ready: { files: 2 } }]);
  const comments = [2, 4, 5].map((line) => ({ commit: run.commit, path: 'a.txt', from: line, to: line, text: 'Why?' }));
  await api.post(`runs/${run.id}/revise`, { comments });
  await api.ended(run.id);
  expect((await api.get(`runs/${run.id}/review`)).map(({ changed }) => changed)).toEqual(['file', 'file', 'lines']);
  const refusals = [
    await api.post('landings', { ids: [run.id], seen: { [run.id]: run.updatedAt } }),
    await api.post(`runs/${run.id}/pr`, { seen: run.updatedAt }),
  ];
  for (const { value } of refusals) expect(value.error.message).toContain('has changed since you saw it');
});
