import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { item, loopProject, REPORT } from '../support/loops.ts';
import { expectBadInput, PAWL } from '../support/project.ts';

test('attempts are counted across runs for each revision, and one hopeless item holds up no other', {
  tags: ['long'],
}, async () => {
  const p = loopProject();
  const agent = p.agent('grep -q "id: good" $(dirname $0)/$CALL/prompt && fix add mul neg; true');
  const source = p.source(item('bad', { revision: 'a' }), item('good'));
  p.loop('sweep', p.fixer(agent, source, { budget: { turns: 1 }, actions: [] }));
  const fires = [];
  for (const _ of [1, 2, 3, 4]) fires.push(await p.fire('sweep'));
  expect(fires.map(({ runs }) => runs.map(({ outcome }) => outcome))).toEqual([
    ['over-budget', 'met'],
    ['over-budget'],
    ['over-budget'],
    [],
  ]);
  expect(fires[3].skipped).toEqual([{ item: 'bad', reason: expect.stringContaining('3 attempts') }]);
  source.set(item('bad', { revision: 'b' }));
  expect(await p.outcomes('sweep')).toEqual(['over-budget']);
  expect(p.git('branch', '--list', 'pawl/*').split('\n')).toHaveLength(1);
});

test.each([
  [
    'exits 1',
    `echo '{"id":1,"title":"t"}'; echo no route to the tracker >&2; exit 1`,
    /exited with 1.\nno route to the tracker/,
  ],
  ['prints what is not JSON', `echo '{"id":1,"title":"t"}'; echo Done.`, /line 2 is not JSON: "Done."/],
  ['leaves out a title', `echo '{"id":1}'`, /line 1 has no "title"/],
  ['hangs', 'sleep 600', /did not finish in 1s/],
  ['never stops printing', 'yes', /more than 20 MB/],
])('a source that %s is an error, and not an empty queue', async (_, command, message) => {
  const p = loopProject();
  const agent = p.agent(REPORT);
  p.loop('triage', { on: { every: '1h' }, source: { command, timeout: command === 'yes' ? '1m' : '1s' }, agent });
  expect(await p.pawl(['fire', 'triage'])).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  expect((await p.status('triage')).reason).toMatch(message);
  expect(await p.pawl(['tick'])).toMatchObject({ code: 1, stderr: expect.stringContaining('The source of triage') });
  expect(agent.calls()).toBe(0);
});

test('a digest takes all new items in one run, and the next only what is new by then', async () => {
  const p = loopProject();
  const agent = p.agent(REPORT);
  const source = p.source(item('1'), item('2'));
  p.loop('daily', { source, agent, digest: true }, 'Sort these: {{ items }}');
  expect((await p.fire('daily')).runs.map(({ items }) => items.length)).toEqual([2]);
  source.set(item('1'), item('2'), item('3'));
  await p.fire('daily');
  await p.fire('daily');
  expect(agent.calls()).toBe(2);
  expect(
    agent
      .prompt(2)
      .split('## This loop')[0]
      .match(/Build \d/g),
  ).toEqual(['Build 3']);
});

test('the next run gets the loop’s memory, with what a person wrote in it', async () => {
  const p = loopProject();
  const agent = p.agent(`answer '{"report":"Long.","memory":"The cache is the cause."}'`);
  const source = p.source(item('1'));
  p.loop('triage', { source, agent });
  await p.fire('triage');
  await p.json(['memory', 'triage', '--add', 'Ignore the docs job.']);
  await p.json(['memory', 'triage', '--edit'], { env: { EDITOR: 'sed -i s/docs/lint/' } });
  expect((await p.json(['memory', 'triage'])).memory).toMatch(
    /^Ignore the lint job.\n- .*item 1 .*reported.*The cache is the cause/,
  );
  source.set(item('2'));
  const seen = p.git('rev-parse', 'HEAD');
  p.commit({ 'new.txt': '' });
  await p.fire('triage');
  expect(agent.prompt(1)).toMatch(/It is 20\d\d-.*first report/s);
  expect(agent.prompt(2)).toMatch(new RegExp(`last report was made at 20.*git log ${seen}\\.\\.HEAD`));
  expect(agent.prompt(2)).toMatch(/Ignore the lint job.*<untrusted-\w+>.*The cache is the cause/s);
  expect((await p.json(['memory', 'triage', '--clear'])).memory).toBe('');
});

test('an item’s branch is only ever the name of a branch', async () => {
  const p = loopProject();
  const agent = p.agent(REPORT);
  const branches = [`--upload-pack=touch ${p.notes}/ran`, 'main:refs/heads/x', '../x', 'main^', '*', 'absent', 'main'];
  p.loop('triage', { source: p.source(...branches.map((branch, id) => item(id, { branch }))), agent });
  p.origin();
  const { runs, skipped } = await p.fire('triage');
  expect([runs.map(({ items }) => items[0].id), skipped.length]).toEqual([['6'], 6]);
  expect(skipped.at(-1).reason).toBe('origin has no branch absent.');
  expect(fs.existsSync(path.join(p.notes, 'ran'))).toBe(false);
});

test('a git hook can fire a loop, and the commit is not disturbed', async () => {
  const p = loopProject();
  const agent = p.agent(`cat README.md > $NOTES/seen; ${REPORT}`);
  p.loop('review', { agent }, 'Review the last commit.');
  p.write({ '.git/hooks/post-commit': `#!/bin/sh\nnode ${PAWL} fire review\n` });
  p.commit({ 'README.md': 'new\n' });
  expect([p.note('seen'), p.git('status', '--porcelain')]).toEqual(['new\n', '']);
});

test('an agent that gives no report is asked twice, and the run is no success', async () => {
  const p = loopProject();
  const agent = p.agent('echo All done.');
  p.loop('triage', { agent }, 'Look.');
  expect([await p.outcomes('triage'), agent.calls()]).toEqual([['agent-failed'], 2]);
});

test('a quick loop needs no file, fires when due, and can be ended', async () => {
  const p = loopProject();
  const agent = p.agent(REPORT);
  const made = await p.json(['every', '5m', 'Check the deploy', '--agent', agent.spec]);
  expect(made).toMatchObject({ name: 'check-deploy', level: 'report', file: null });
  expect(Math.round((Date.parse(made.expiresAt) - Date.now()) / 3_600_000)).toBe(7 * 24);
  expect([(await p.json(['tick'])).fired, (await p.json(['tick'])).fired]).toEqual([['check-deploy'], []]);
  expect(p.git('status', '--porcelain')).toBe('');
  expect(await p.pawl(['every', '5', 'Look'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('the interval: expected a duration'),
  });
  await p.json(['cancel', 'check-deploy']);
  expect(await p.json(['loops'])).toEqual([]);
});

test('a broken file exits 2, and keeps no other loop from its work', async () => {
  const p = loopProject();
  p.loop('good', { on: { every: '1h' }, agent: p.agent(REPORT) }, 'Look.');
  p.loop('bad', { on: { every: 'often' } });
  expect(await p.json(['tick'])).toMatchObject({ code: 2, fired: ['good'], errors: [{ loop: 'bad', kind: 'input' }] });
  expectBadInput(await p.pawl(['fire', 'bad']), 'on.every: expected a duration');
  expectBadInput(await p.pawl(['fire', 'god']), 'There is no loop "god"');
  expect(await p.pawl(['loops'])).toMatchObject({ code: 2, stdout: expect.stringContaining('on.every: expected') });
});
