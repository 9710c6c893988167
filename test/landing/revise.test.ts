// `pawl revise`, `--from` and `pawl pr`.
import { expect, test } from 'vitest';
import { github } from '../support/github/index.ts';
import { idsOf, landingProject } from '../support/landing.ts';
import { expectBadInput, expectOutcome } from '../support/project.ts';

test('a revision has a budget of its own, and the verifier judges all of the work against it', async () => {
  const p = landingProject();
  const verifier = p.agent('if ((CALL == 1)) || [ -e CHANGES.md ]; then approve; else reject "No changes file"; fi');
  const run = await p.met(
    'a',
    'test -e a.txt',
    'touch a.txt',
    '((CALL == 2)) || touch CHANGES.md',
    '--max-turns',
    '2',
    '--verifier',
    verifier.spec,
  );
  const revised = await p.json(['revise', run.id, 'Add a changes file']);
  expect(revised).toMatchObject({ outcome: 'met', id: run.id, base: run.base, branch: run.branch, turns: 3 });
  expect([p.changed(revised), p.git('rev-parse', run.branch), verifier.calls()]).toEqual([
    ['CHANGES.md', 'a.txt'],
    revised.commit,
    3,
  ]);
  expect(verifier.prompt(2)).toMatch(/Add a.*Add a changes file/s);
});

test('a revision that changes nothing, or is rolled back, is not met', async () => {
  const p = landingProject();
  const [idle, harmful] = await Promise.all([
    p.alone('a'),
    p.met('b', 'test -e b.txt', 'touch b.txt', 'echo gone$CALL > uses/bad'),
  ]);
  for (const run of [idle, harmful]) {
    const revised = await p.json(['revise', run.id, 'More', '--max-turns', '3']);
    expect([revised.code, revised.commit]).toEqual([1, run.commit]);
  }
  expectBadInput(await p.json(['revise', idle.id, ' ']), 'Say what more');
});

test('a new message meets only a revision that asks for one, and a turn that is cut off meets none', {
  tags: ['long'],
}, async () => {
  const p = landingProject();
  const [run, cut] = await Promise.all([
    p.met('a', 'test -e a.txt', 'touch a.txt', `answer '{"message":"feat: a '$CALL'"}'`),
    p.met('b', 'test -e b.txt', 'touch b.txt', 'touch half.txt; exit 1'),
  ]);
  expect((await p.json(['revise', run.id, 'Reword the error message', '--max-turns', '1'])).code).toBe(1);
  const reworded = await p.json(['revise', run.id, 'Reword the commit']);
  expect([reworded.reason, p.subjects(reworded.commit)[0]]).toEqual([
    expect.stringContaining('no verifier has compared'),
    'feat: a 3',
  ]);
  expect((await p.json(['revise', cut.id, 'More', '--max-turns', '1'])).outcome).not.toBe('met');
});

test('apply brings a revision into a checkout that has the earlier work, or all of it if that is gone', async () => {
  const p = landingProject();
  const run = await p.met(
    'a',
    'test -e a.txt',
    'echo one > a.txt; touch extra',
    'echo $CALL > a.txt; rm -f extra; touch b$CALL',
  );
  await p.json(['apply', run.id]);
  await p.json(['revise', run.id, 'Again']);
  await p.json(['apply', run.id]);
  expect([p.read('a.txt'), p.git('status', '--short')]).toEqual(['2\n', '?? a.txt\n?? b2']);
  p.git('clean', '-fq');
  await p.json(['revise', run.id, 'Again']);
  expect((await p.json(['apply', run.id])).files).toEqual(['a.txt', 'b2', 'b3']);
});

test('a revision of landed work lands as one more commit, though it changes the same line', {
  tags: ['long'],
}, async () => {
  const p = landingProject();
  const run = await p.met('a', 'test -e a.txt', 'echo one > a.txt', 'echo two > a.txt; touch $CALL');
  await p.land(run);
  expect((await p.json(['revise', run.id, 'Say two'])).landed).toBeUndefined();
  await p.land(run);
  expect([p.subjects().slice(0, 3), p.read('a.txt'), run.agent.calls()]).toEqual([
    ['Say two', 'Add a', 'sample'],
    'two\n',
    2,
  ]);

  await p.json(['revise', run.id, 'Applied']);
  await p.json(['apply', run.id]);
  p.commit({});
  await p.json(['revise', run.id, 'Last']);
  await p.land(run);
  expect(p.subjects().slice(0, 3)).toEqual(['Last', 'sample', 'Say two']);
});

test('--from starts on a run or a branch, and the run that it starts from lands first', {
  tags: ['long'],
}, async () => {
  const p = landingProject();
  const first = await p.listed('apple');
  const [second, third] = await Promise.all([
    p.listed('pear', 'false', '--from', first.id),
    p.alone('c', '--from', first.branch),
  ]);
  expect([second.base, third.base]).toEqual([first.commit, first.commit]);
  expect([idsOf((await p.land(second)).landed), p.read('list.txt')]).toEqual([
    idsOf([first, second]),
    'start\napple\npear\n',
  ]);
  expectBadInput(await p.quick(first.agent, '--from', 'nothing'), 'neither a run nor a branch');
});

test('pawl pr opens one pull request, publishes no other work, and takes a revision', async () => {
  const p = landingProject();
  const gh = await github(p);
  p.commit({ 'private.txt': 'not pushed\n' });
  const run = await p.met(
    'a',
    'test -e a.txt',
    `echo one > a.txt; answer '{"message":"feat: add a"}'`,
    'echo two > a.txt',
  );
  const opened = await p.json(['pr', run.id]);
  expect(opened).toMatchObject({ code: 0, base: p.tip('main'), pullRequest: { number: gh.pulls[0].number } });
  expect([gh.pulls[0].title, p.tip(`${run.branch}^`), run.agent.calls()]).toEqual(['feat: add a', p.tip('main'), 1]);
  expect((await p.json(['pr', run.id])).pullRequest).toEqual(opened.pullRequest);

  expectOutcome(await p.json(['revise', run.id, 'Say two']), 'met');
  expect([gh.pulls.length, p.tip(`${run.branch}^`), p.at(p.tip(run.branch), 'a.txt')]).toEqual([
    1,
    opened.commit,
    'two',
  ]);

  const unmet = await p.quick(p.agent('true'));
  expectBadInput(await p.json(['pr', unmet.id]), 'ended as stalled');
});
