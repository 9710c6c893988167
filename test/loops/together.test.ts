import { expect, test } from 'vitest';
import { freeze } from '../support/database.ts';
import { GATE, item, loopProject, REPORT } from '../support/loops.ts';
import { expectBadInput, until } from '../support/project.ts';

const FIX = 'fix add mul neg';
const lines = (text) => text.split('\n').filter(Boolean);

test('of four processes that want one branch, one gets it, and the rest record who has it', async () => {
  const p = loopProject();
  const names = ['a', 'b', 'c', 'd'];
  for (const name of names)
    p.loop(name, p.fixer(p.agent(`${GATE}; ${FIX}`), p.source(item(name, { branch: 'topic' }))));
  p.loop('watch', { source: p.source(item('w', { branch: 'topic' })), agent: p.agent(REPORT) });
  p.origin('topic');
  const ended = [];
  const fires = names.map(async (name) => ended.push({ name, ...(await p.fire(name)) }));
  await until(() => ended.length === 3 && p.note('in'), 'the losers');
  expect(await p.outcomes('watch')).toEqual(['reported']);
  p.go();
  await Promise.all(fires);
  expect([lines(p.note('in')).length, ended[3].runs[0].outcome]).toEqual([1, 'met']);
  for (const { name, skipped } of ended.slice(0, 3)) {
    expect(skipped[0].reason).toContain(`claimed by the loop ${ended[3].name}`);
    expect((await p.status(name)).notes[0]).toMatchObject({ kind: 'skipped', text: skipped[0].reason });
  }
});

test('an approval waits its turn for the branch, and a loop never overlaps itself', { tags: ['long'] }, async () => {
  const p = loopProject();
  p.loop('first', p.fixer(p.agent(FIX), p.source(item('1', { branch: 'topic' })), { level: 'assist' }));
  p.loop(
    'second',
    p.fixer(p.agent(`${GATE}; ${FIX}; echo more >> README.md`), p.source(item('2', { branch: 'topic' }))),
  );
  p.origin('topic');
  const [waiting] = (await p.fire('first')).runs;
  const firing = p.fire('second');
  await until(() => p.note('in'), 'the second loop');
  expect(await p.pawl(['approve', waiting.id])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('loop second'),
  });
  expect((await p.fire('second')).skipped).toEqual([{ item: '*', reason: expect.stringContaining('still running') }]);
  p.go();
  const [pushed] = (await firing).runs;
  expect((await p.json(['approve', waiting.id])).reason).toMatch(/approved. topic has this change already.$/);
  expect(p.tip('topic')).toBe(pushed.commit);
});

test('a holder that was frozen past its claim’s expiry is fenced off when it wakes', async () => {
  const p = loopProject();
  p.loop('slow', p.fixer(p.agent(`${GATE}; ${FIX}`), p.source(item('1', { branch: 'topic' }))));
  p.loop('other', p.fixer(p.agent(FIX), p.source(item('2', { branch: 'topic' })), { level: 'assist' }));
  p.origin('topic');
  const frozen = p.start(['fire', 'slow', '--json']);
  await until(() => p.note('in'), 'the first loop');
  freeze(p, frozen.child, 'update claims set expires_at = 0');
  expect(await p.outcomes('other')).toEqual(['needs-human']);
  p.go();
  frozen.child.kill('SIGCONT');
  expect(JSON.parse((await frozen.done).stdout).runs[0].reason).toMatch(/claim expired/);
  expect(p.tip('topic')).toBe(p.tip('main'));
});

test('when both are due, the loop with the better priority gets the branch, however slow its source', async () => {
  const p = loopProject();
  const on = { every: '15m' };
  const slow = { command: `sleep 1; ${p.source(item('1', { branch: 'main' })).key.command}` };
  p.loop('a-bumps', p.fixer(p.agent(FIX), p.source(item('2', { branch: 'main' })), { on, priority: 3 }));
  p.loop('z-main', p.fixer(p.agent(FIX), slow, { on, priority: 1 }));
  p.origin();
  const { runs, skipped } = await p.json(['tick']);
  expect(runs.map(({ loop }) => loop)).toEqual(['z-main']);
  expect(skipped).toMatchObject([{ loop: 'a-bumps', reason: expect.stringContaining('z-main') }]);
});

test('a loop holds lesser ones for as long as its source lists work, and never a report', {
  tags: ['long'],
}, async () => {
  const p = loopProject();
  const red = p.source(item('1', { branch: 'main' }));
  p.loop('main', p.fixer(p.agent(FIX), red, { priority: 1, hold: true, level: 'assist' }));
  p.loop('bumps', p.fixer(p.agent(FIX), p.source(item('2', { branch: 'topic' })), { priority: 3 }));
  p.loop('digest', { agent: p.agent(REPORT), priority: 5 }, 'Look.');
  p.origin('topic');
  await p.fire('main');
  expect((await p.fire('bumps')).skipped[0].reason).toContain('held while the loop main');
  expect(await p.outcomes('digest')).toEqual(['reported']);
  red.set();
  await p.fire('main');
  expect(await p.outcomes('bumps')).toEqual(['met']);
});

test('the budget of all loops together ends turns that are going on in several processes', async () => {
  const p = loopProject();
  p.config({ daily: { tokens: '100k' } });
  const burner = `${GATE}; for _ in $(seq 100); do usage 5000; sleep 0.3; done; ${REPORT}`;
  const names = ['a', 'b', 'c'];
  for (const name of names) p.loop(name, { agent: p.agent(burner) }, 'Look.');
  const fires = Promise.all(names.map((name) => p.fire(name)));
  await until(() => lines(p.note('in')).length === 3, 'all three');
  p.go();
  const runs = (await fires).flatMap((fired) => fired.runs);
  for (const run of runs)
    expect([run.outcome, run.reason]).toEqual(['over-budget', expect.stringContaining('all loops together')]);
  const spent = runs.reduce((sum, { usage }) => sum + usage.tokens, 0);
  expect(spent).toBeGreaterThanOrEqual(100_000);
  expect(spent).toBeLessThanOrEqual(100_000 + 3 * 2 * 5000);
  expect((await p.json(['loops'])).reduce((sum, { today }) => sum + today.tokens, 0)).toBe(spent);
  expect((await p.fire('a')).runs).toEqual([]);
});

test('the day’s last runs go to as many processes as there are runs left', async () => {
  const p = loopProject();
  p.config({ daily: { runs: 2 } });
  const names = ['a', 'b', 'c', 'd', 'e'];
  for (const name of names) p.loop(name, { agent: p.agent(REPORT) }, 'Look.');
  expect((await Promise.all(names.map((name) => p.fire(name)))).flatMap(({ runs }) => runs)).toHaveLength(2);
});

test('no more run at once than the cap allows, and the rest wait their turn', async () => {
  const p = loopProject();
  p.config({ maxRuns: 2 });
  const script = `echo + >> $NOTES/log; sleep 0.7; echo - >> $NOTES/log; ${REPORT}`;
  for (const name of ['a', 'b'])
    p.loop(name, { source: p.source(item('1'), item('2'), item('3')), agent: p.agent(script), concurrency: 3 });
  expect((await Promise.all([p.fire('a'), p.fire('b')])).flatMap(({ runs }) => runs)).toHaveLength(6);
  let now = 0;
  let most = 0;
  for (const sign of lines(p.note('log'))) {
    now += sign === '+' ? 1 : -1;
    most = Math.max(most, now);
  }
  expect(most).toBe(2);
});

test('a loop stops at the cap on results that await review, and goes on when one is decided', {
  tags: ['long'],
}, async () => {
  const p = loopProject();
  const source = p.source(...['1', '2', '3'].map((id) => item(id, { branch: 'topic' })));
  p.loop('sweep', p.fixer(p.agent(FIX), source, { level: 'assist', maxWaiting: 2 }));
  p.origin('topic');
  const { runs, skipped } = await p.fire('sweep');
  expect([runs.length, skipped]).toEqual([2, [{ item: '3', reason: expect.stringContaining('waiting for review') }]]);
  await p.json(['reject', runs[0].id]);
  expect((await p.fire('sweep')).runs.map(({ items }) => items[0].id)).toEqual(['3']);
});

test('a pause stops the next item of a fire that is going on, from any folder', async () => {
  const p = loopProject();
  p.loop('triage', { source: p.source(item('1'), item('2')), agent: p.agent(`${GATE}; ${REPORT}`) });
  const firing = p.fire('triage');
  await until(() => p.note('in'), 'the first item');
  expect((await p.json(['pause'], { cwd: p.notes })).running).toHaveLength(1);
  p.go();
  expect(await firing).toMatchObject({ runs: [{ outcome: 'reported' }], skipped: [{ item: '2' }] });
  await p.json(['unpause']);
  expect(await p.outcomes('triage')).toEqual(['reported']);
});

test('pause --stop ends the agents too, and the same run goes on afterwards', async () => {
  const p = loopProject();
  p.loop('triage', { source: p.source(item('1')), agent: p.agent(`[ $CALL = 1 ] && heartbeat beat; ${REPORT}`) });
  const firing = p.fire('triage');
  await until(() => p.note('beat'), 'the agent');
  const { stopped } = await p.json(['pause', 'triage', '--stop']);
  await p.expectStill('beat');
  await firing;
  await p.json(['unpause', 'triage']);
  expect((await p.fire('triage')).runs).toMatchObject([{ id: stopped[0], outcome: 'reported' }]);
});

test.each([
  ['pushed', 'auto', /handled it/],
  ['waits for a person', 'assist', /of the loop a is waiting/],
])(
  'an item whose repair by one loop has %s is not repaired by another with the same source',
  async (_, level, reason) => {
    const p = loopProject();
    const agent = p.agent(`${FIX}; date +%N > README.md`);
    const source = p.source(item('1', { branch: 'main', revision: 'r1' }));
    for (const name of ['a', 'b']) p.loop(name, p.fixer(agent, source, { level }));
    p.origin();
    await p.fire('a');
    expect((await p.fire('b')).skipped[0].reason).toMatch(reason);
    if (level === 'auto') source.set(item('1', { branch: 'main', revision: p.tip('main') }));
    expect([await p.outcomes('b'), await p.outcomes('a'), agent.calls()]).toEqual([[], [], 1]);
  },
);

test('a cap in dollars alone still holds an agent that reports no cost', async () => {
  const p = loopProject();
  const agent = p.agent(`echo '{"type":"usage","inputTokens":600000}'; ${REPORT}`);
  p.loop('triage', { source: p.source(...['1', '2', '3'].map((id) => item(id))), agent, daily: { cost: 5 } });
  expect((await p.fire('triage')).skipped[0].reason).toContain('1.2M of 1M tokens');
});

test('a new revision takes the place of the result that fills the cap on reviews', { tags: ['long'] }, async () => {
  const p = loopProject();
  const source = p.source(item('1', { branch: 'main', revision: 'r1' }));
  p.loop('sweep', p.fixer(p.agent(FIX), source, { level: 'assist', maxWaiting: 1 }));
  p.origin();
  const [old] = (await p.fire('sweep')).runs;
  source.set(item('1', { branch: 'main', revision: 'r2' }));
  expect(await p.outcomes('sweep')).toEqual(['needs-human']);
  expectBadInput(await p.pawl(['approve', old.id]), 'has nothing to approve. It is stopped');
});

test.each([{ level: 'report' }, { actions: [] }, { branches: ['topic'] }])(
  'a run does not push unasked once its file says %j',
  async (keys) => {
    const p = loopProject();
    const loop = p.fixer(p.agent(`${GATE}; ${FIX}`), p.source(item('1', { branch: 'main' })));
    p.loop('sweep', loop);
    p.origin();
    const firing = p.fire('sweep');
    await until(() => p.note('in'), 'the agent');
    p.loop('sweep', { ...loop, ...keys });
    p.go();
    const [run] = (await firing).runs;
    expect([run.outcome, p.tip('main')]).toEqual(['needs-human', run.base]);
  },
);

test('a run that Ctrl-C cut off can be stopped for good', async () => {
  const p = loopProject();
  p.loop('triage', { source: p.source(item('1')), agent: p.agent(`${GATE}; ${REPORT}`) });
  const firing = p.start(['fire', 'triage', '--json']);
  await until(() => p.note('in'), 'the agent');
  firing.child.kill('SIGINT');
  const { code, stdout } = await firing.done;
  p.go();
  await p.json(['stop', JSON.parse(stdout).runs[0].id]);
  expect([code, await p.outcomes('triage')]).toEqual([130, []]);
});
