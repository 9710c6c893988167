import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { idsOf, KEEP_BOTH, landingProject } from '../support/landing.ts';
import { expectBadInput, expectOutcome, QUICK, until } from '../support/project.ts';

test('runs that do not collide land in one run of their suite, once, and gc then clears their branches', async () => {
  const p = landingProject();
  const runs = await Promise.all(['a', 'b', 'c'].map((name) => p.alone(name)));
  const kept = await p.alone('kept');
  const before = p.suiteRuns();
  const first = await p.land(...runs);
  expect([first.code, idsOf(first.landed), first.failed]).toEqual([0, idsOf(runs), []]);
  expect([p.suiteRuns() - before, p.subjects().slice(0, 4), p.read('b.txt')]).toEqual([
    1,
    ['Add c', 'Add b', 'Add a', 'sample'],
    'b\n',
  ]);

  const again = await p.land(...runs);
  expect([again.landed, p.suiteRuns() - before, p.git('rev-parse', 'main')]).toEqual([
    first.landed,
    1,
    first.landed[2].commit,
  ]);
  const listed = await p.json(['runs']);
  expect(listed.map(({ landed }) => landed?.branch)).toEqual([undefined, 'main', 'main', 'main']);

  p.git('worktree', 'add', '-q', path.join(p.root, 'in-use'), runs[0].branch);
  expect((await p.json(['gc'])).branches.sort()).toEqual([runs[1].branch, runs[2].branch].sort());
  expect(p.git('branch', '--list', '--format=%(refname:short)', 'pawl/*').split('\n').sort()).toEqual(
    [runs[0].branch, kept.branch].sort(),
  );
});

test('a run that was proven on the tip lands as its very commit, with no further check', async () => {
  const p = landingProject();
  const run = await p.alone('a');
  const before = p.suiteRuns();
  expect([(await p.land(run)).landed, p.suiteRuns()]).toEqual([[{ id: run.id, commit: run.commit }], before]);
});

test('a resolution goes through the verifier, and must keep what has just landed and leave no marker', {
  tags: ['long'],
}, async () => {
  const p = landingProject();
  const verifier = p.agent('approve');
  const apple = await p.listed('apple');
  const later = `case $CALL in 2) sed -i '/^[<>]\\{7\\}/d' list.txt;; 3) printf 'start\\npear\\n' > list.txt;; *) echo apple >> list.txt;; esac`;
  const pear = await p.listed('pear', later, '--verifier', verifier.spec);
  expect((await p.land(apple, pear)).failed).toEqual([]);
  expect([p.read('list.txt'), pear.agent.calls(), verifier.calls()]).toEqual(['start\npear\napple\n', 4, 2]);
  expect(pear.agent.prompt(2)).toMatch(/conflict markers.*`list.txt`/);
  expect(pear.agent.prompt(3)).toContain('The conflicts in list.txt are not resolved');
  expect(pear.agent.prompt(4)).toContain('grep -qx apple list.txt');
});

test('a run whose agent cannot resolve within its budget is set aside as it was, and the rest land', {
  tags: ['long'],
}, async () => {
  const p = landingProject();
  const [apple, pear, other] = await Promise.all([
    p.listed('apple'),
    p.listed('pear', `((CALL > 3)) && ${KEEP_BOTH}; ((CALL == 3)) && echo more > more.txt; true`, '--max-turns', '2'),
    p.alone('other'),
  ]);
  const { code, landed, failed } = await p.land(apple, pear, other);
  expect([code, idsOf(landed), pear.agent.calls()]).toEqual([1, idsOf([apple, other]), 2]);
  expect(failed).toEqual([
    { id: pear.id, reason: expect.stringMatching(/conflicts with main in list.txt.*turns ran out/) },
  ]);
  expect(await p.json(['show', pear.id])).toMatchObject({
    outcome: 'met',
    base: pear.base,
    commit: pear.commit,
    branch: pear.branch,
    notLanded: failed[0].reason,
  });
  expect(p.git('rev-parse', pear.branch)).toBe(pear.commit);

  expectOutcome(await p.json(['revise', pear.id, 'Keep both lines']), 'met');
  expect([(await p.land(pear)).failed, p.read('list.txt')]).toEqual([[], 'start\napple\npear\n']);
});

test('bisecting finds the run that fails only with another, and only its agent is called', async () => {
  const p = landingProject();
  const runs = await Promise.all([p.renames(), p.alone('a'), p.uses(), p.alone('b')]);
  const { failed, landed } = await p.land(...runs);
  expect([failed, idsOf(landed), p.read('uses/old')]).toEqual([[], idsOf(runs), 'old2\n']);
  expect(runs.map(({ agent }) => agent.calls())).toEqual([1, 1, 2, 1]);
  expect(runs[2].agent.prompt(2)).toContain('old is not defined');
});

test('no agent is paid for a branch that fails by itself', async () => {
  const p = landingProject();
  const run = await p.alone('a');
  p.commit({ 'uses/theirs': 'missing\n' });
  const tip = p.git('rev-parse', 'main');
  expect((await p.land(run)).failed[0].reason).toMatch(/main fails without this change too/);
  expect([run.agent.calls(), p.git('rev-parse', 'main')]).toEqual([1, tip]);
});

test('a known-red test that another run has fixed may not fail again', { tags: ['long'] }, async () => {
  const p = landingProject();
  const fixes = await p.quick(p.agent('fix add mul'), '--known-red', 'neg works');
  const spoils = await p.goal(
    p.agent('((CALL == 1)) && fix neg && echo "// 777" > src/extra.js; true'),
    '--known-red',
    'mul works',
    '--known-red',
    'add works',
    '--max-turns',
    '2',
    '--check',
    `${QUICK.replace('src/$f.js', 'src/$f.js $([ $f = mul ] && ls src/extra.js 2>/dev/null)')}`,
  );
  expectOutcome(spoils, 'met');
  expect((await p.land(fixes)).failed).toEqual([]);
  expect((await p.land(spoils)).failed).toEqual([
    { id: spoils.id, reason: expect.stringContaining('fails "mul works"') },
  ]);
});

test('a holdout of one run holds against the others, and no agent sees it', { tags: ['long'] }, async () => {
  const p = landingProject();
  const guarded = await p.alone('a', '--holdout', '! test -e b.txt # secret words');
  const other = await p.alone('b', '--max-turns', '2');
  const { landed, failed } = await p.land(guarded, other);
  expect([idsOf(landed), idsOf(failed)]).toEqual([[guarded.id], [other.id]]);
  expect(other.agent.prompt(2)).toContain('A hidden check failed');
  expect(other.agent.prompt(2)).not.toContain('secret words');
});

test('uncommitted work stays, whether it was there before or came while the checks ran', async () => {
  const p = landingProject({ '.gitignore': 'ignored.txt\n' });
  const runs = await Promise.all([p.listed('apple'), p.alone('a'), p.alone('late'), p.alone('b')]);
  const mine = { 'list.txt': 'mine\n', 'a.txt': 'mine\n', 'README.md': 'staged\n' };
  p.write(mine);
  p.git('add', 'README.md');
  p.hold();
  const landing = p.land(...runs);
  await until(() => p.note('in'), 'the checks');
  p.write({ 'late.txt': 'mine\n' });
  p.release();
  const { landed, failed } = await landing;
  expect([idsOf(landed), failed.map(({ reason }) => /uncommitted work in (\S+)\. /.exec(reason)?.[1])]).toEqual([
    [runs[3].id],
    ['list.txt', 'a.txt', 'late.txt'],
  ]);
  expect(p.git('status', '--porcelain').split('\n')).toEqual([
    'M  README.md',
    ' M list.txt',
    '?? a.txt',
    '?? late.txt',
  ]);
  expect([p.read('late.txt'), p.read('list.txt')]).toEqual(['mine\n', 'mine\n']);
});

test('what was uncommitted when a run started does not land, and no agent is paid to write it again', async () => {
  const p = landingProject();
  p.write({ 'defs/draft': 'mine\n' });
  const [alone, dependent] = await Promise.all([p.alone('a'), p.uses('draft')]);
  const { landed, failed } = await p.land(alone, dependent);
  expect([idsOf(landed), p.git('status', '--porcelain'), dependent.agent.calls()]).toEqual([
    [alone.id],
    '?? defs/draft',
    1,
  ]);
  expect(failed[0].reason).toContain('builds on work that was uncommitted');
});

test('a commit that comes while the checks run is kept, and two landings at once land each run once', async () => {
  const p = landingProject();
  const runs = await Promise.all([p.alone('a'), p.alone('b')]);
  p.hold();
  const landings = [p.land(...runs), p.land(...runs)];
  await until(() => p.note('in'), 'the checks');
  p.commit({ 'theirs.txt': 'x\n' });
  p.release();
  const [first, second] = await Promise.all(landings);
  expect([first.failed, second.landed]).toEqual([[], first.landed]);
  expect(p.subjects()).toEqual(['Add b', 'Add a', 'sample', 'sample', 'sample']);
});

test('--push builds on origin’s newer commit, pushes what landed before, and leaves a branch that origin refuses', async () => {
  const p = landingProject();
  p.origin('guarded');
  const [a, b, c] = await Promise.all(['a', 'b', 'c'].map((name) => p.alone(name)));
  const theirs = p.pushOther('main');
  expect((await p.land(a, '--push')).failed).toEqual([]);
  expect([p.tip('main^'), p.git('rev-parse', 'main')]).toEqual([theirs, p.tip('main')]);

  const { landed } = await p.land(b);
  expect([(await p.land(b, '--push')).landed, p.tip('main')]).toEqual([landed, landed[0].commit]);

  p.git('branch', 'guarded', a.base);
  fs.writeFileSync(path.join(p.bare, 'hooks/pre-receive'), '#!/bin/sh\necho protected; exit 1\n', { mode: 0o755 });
  expect((await p.land(c, '--push', '--onto', 'guarded')).failed[0].reason).toMatch(/protected.*pawl pr/);
  expect(p.git('rev-parse', 'guarded')).toBe(a.base);
  expect([(await p.land(c, '--onto', 'guarded')).failed, p.git('rev-parse', 'guarded')]).toEqual([[], c.commit]);

  p.pushOther('main');
  p.commit({ 'local.txt': 'x\n' });
  expect((await p.land(c, '--push')).error.message).toContain('Pull first');
});

test('a file that one side deleted is not decided by git', { tags: ['long'] }, async () => {
  const p = landingProject();
  const runs = await Promise.all([
    p.listed('idle', 'true', '--max-turns', '2'),
    p.met('b', 'test -e b.txt', 'echo b | tee b.txt >> list.txt', 'rm list.txt'),
  ]);
  p.git('rm', '-q', 'list.txt');
  p.commit();
  const { landed, failed } = await p.land(...runs);
  expect([idsOf(failed), idsOf(landed), p.git('ls-files', 'list.txt')]).toEqual([[runs[0].id], [runs[1].id], '']);
  expect(runs[1].agent.prompt(2)).toMatch(/no markers.*modify\/delete/s);
});

test('an agent’s question about a conflict waits for a person, and rejecting it brings the met work back', {
  tags: ['long'],
}, async () => {
  const p = landingProject();
  const [apple, pear] = await Promise.all([
    p.listed('apple'),
    p.listed('pear', `if ((CALL < 4)); then answer '{"blocked":"Which first?"}'; else ${KEEP_BOTH}; fi`),
  ]);
  expect((await p.land(apple, pear)).failed[0].reason).toContain('Which first?');
  expect(await p.json(['reject', pear.id])).toMatchObject({ outcome: 'met', commit: pear.commit });
  await p.land(pear);
  expect(await p.json(['resume', pear.id, '--note', 'Apple'])).toMatchObject({ outcome: 'met', branch: pear.branch });
  expect([(await p.land(pear)).failed, pear.agent.calls()]).toEqual([[], 4]);
});

test('bad input lands nothing, and a run that is not met is named with the reason', async () => {
  const p = landingProject();
  const [met, unmet] = await Promise.all([p.alone('a'), p.quick(p.agent('fix add'), '--max-turns', '1')]);
  expectBadInput(await p.land(met, 'zzzz'), 'There is no run "zzzz"');
  expectBadInput(await p.land(met, '--onto', 'nowhere'), 'There is no branch nowhere');
  expectBadInput(await p.land(met, '--push'), 'needs the remote "origin"');
  expect(p.git('rev-parse', 'main')).toBe(met.base);
  const { code, landed, failed, id } = await p.land(unmet, met);
  expect([code, idsOf(landed), failed[0].reason]).toEqual([
    1,
    [met.id],
    expect.stringContaining('ended as over-budget'),
  ]);
  expectBadInput(await p.json(['resume', id]), 'is a landing');
});

test('a second landing holds a run to the checks of those that have landed, unless their work was changed since', {
  tags: ['long'],
}, async () => {
  const p = landingProject();
  const [needs, removes] = await Promise.all([
    p.met('a', 'test -e a.txt -a -e list.txt', 'touch a.txt'),
    p.met('b', '! test -e list.txt', 'rm list.txt', 'true', '--max-turns', '1'),
  ]);
  for (const _ of [1, 2]) expect(idsOf((await p.land(needs, removes)).failed)).toEqual([removes.id]);
  p.git('rm', '-q', 'a.txt');
  p.commit();
  expect((await p.land(needs, removes)).failed).toEqual([]);
});

test('a run does not land again after its commit was amended, and takes no other run’s check to a second branch', {
  tags: ['long'],
}, async () => {
  const p = landingProject();
  p.git('branch', 'release');
  const [apple, pear] = await Promise.all([
    p.listed('apple'),
    p.listed('pear', `${KEEP_BOTH}; ((CALL == 2)) || sed -i /apple/d list.txt`),
  ]);
  await p.land(apple, pear);
  p.git(
    '-c',
    'user.name=Sample',
    '-c',
    'user.email=sample@example.invalid',
    'commit',
    '-q',
    '--amend',
    '-m',
    'Reworded',
  );
  p.commit({ 'list.txt': 'start\napple\npears\n' });
  expect([(await p.land(pear)).failed, p.subjects().slice(0, 2), pear.agent.calls()]).toEqual([
    [],
    ['sample', 'Reworded'],
    2,
  ]);
  expect([(await p.land(pear, '--onto', 'release')).failed, p.at('release', 'list.txt')]).toEqual([[], 'start\npear']);
});

test('an untracked file where a run needs a folder sets only that run aside', async () => {
  const p = landingProject();
  const runs = await Promise.all([p.met('notes', 'test -e notes/x', 'mkdir notes; touch notes/x'), p.alone('a')]);
  p.write({ notes: 'mine\n' });
  expect([idsOf((await p.land(...runs)).failed), p.read('notes')]).toEqual([[runs[0].id], 'mine\n']);
});

test('the files decide what a branch has of work that was applied, picked, amended or reset', {
  tags: ['long'],
}, async () => {
  const p = landingProject();
  const asUser = (...args) => p.git('-c', 'user.name=Sample', '-c', 'user.email=sample@example.invalid', ...args);
  const run = await p.met(
    'a',
    'test -e a.txt',
    'echo one > a.txt; touch extra',
    'printf "%${CALL}sone\\n" > a.txt; rm -f extra',
  );
  await p.json(['apply', run.id]);
  p.commit({});
  for (const text of ['Indent it', 'Indent it more']) await p.json(['revise', run.id, text]);
  await p.land(run);
  expect([p.read('a.txt'), p.git('ls-files', 'extra')]).toEqual(['   one\n', '']);

  p.git('branch', 'release', run.base);
  await p.json(['revise', run.id, 'And again']);
  await p.land(run, '--onto', 'release');
  expect(p.subjects(`${run.base}..release`)).toEqual(['And again', 'Add a']);

  const other = await p.alone('b');
  await p.land(other);
  p.git('reset', '-q', '--hard', 'HEAD^');
  expect((await p.land(other)).failed).toEqual([]);
  p.git('mv', 'b.txt', 'c.txt');
  asUser('commit', '-q', '--amend', '--no-edit');
  expect((await p.land(other)).failed[0].reason).toContain('has been changed since');
});

test('origin does not move to a red commit of the user’s, and a landing’s checks do not see the address of its notices', {
  tags: ['long'],
}, async () => {
  const p = landingProject();
  p.origin();
  p.config({ notify: '$TEAM_CHAT' });
  const [a, b] = await Promise.all([
    p.alone('a'),
    p.met('b', `echo "[$TEAM_CHAT]" >> ${p.notes}/seen; test -e b.txt`, 'touch b.txt'),
  ]);
  const before = p.tip('main');
  await p.land(a);
  p.commit({ 'uses/bad': 'gone\n' });
  await p.json(['land', a.id, b.id, '--push'], { env: { TEAM_CHAT: 'nowhere' } });
  expect([p.tip('main'), p.note('seen')]).toEqual([before, expect.not.stringContaining('nowhere')]);
});

test('a run that is revised while its landing waits is set aside', { tags: ['long'] }, async () => {
  const p = landingProject();
  const [a, b] = await Promise.all([p.alone('a'), p.met('b', 'test -e b.txt', 'touch b.txt', 'touch unseen')]);
  p.commit({ 'other.txt': 'x\n' });
  p.hook('commit-msg', `echo in > ${p.notes}/hook; until [ -e ${p.notes}/go ]; do sleep 0.05; done`);
  const landing = p.land(a, b);
  await until(() => p.note('hook'), 'the hook');
  await p.json(['revise', b.id, 'More']);
  p.go();
  expect((await landing).failed).toEqual([{ id: b.id, reason: expect.stringContaining('revised while it waited') }]);
});
