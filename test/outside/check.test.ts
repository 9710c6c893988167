import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { github } from '../support/github/index.ts';
import { killedAt } from '../support/killer.ts';
import { loopProject } from '../support/loops.ts';
import { NEW_EXPECTATION, RIGHT, SHELL_SAMPLE, shellProject, WEAKENED } from '../support/outside.ts';
import { expectBadInput, expectOutcome } from '../support/project.ts';

const check = (p, ...flags) => p.json(['check', ...flags]);
const onTopic = (p, files) => {
  p.git('checkout', '-qb', 'topic');
  p.commit(files);
};

test('a tree is judged once, whether it is committed or not, and the checkout and its branches stay as they are', async () => {
  const p = shellProject();
  p.write({ ...RIGHT, 'docs/new.md': 'untracked\n' });
  p.git('add', 'src/a');
  const look = () => [p.git('status', '--porcelain'), p.git('branch'), p.git('stash', 'list')];
  const before = look();
  const first = await check(p);
  expect(first).toMatchObject({ outcome: 'met', code: 0, turns: 0, branch: '', files: ['docs/new.md', 'src/a'] });
  expect(first.proof).toContainEqual(expect.objectContaining({ part: 'clean-checkout', status: 'passed' }));
  expect(look()).toEqual(before);

  onTopic(p, {});
  const committed = await check(p, '--base', 'main');
  expect([committed.id, committed.stderr]).toEqual([first.id, expect.stringContaining('--again')]);
  expect((await check(p, '--base', 'main', '--again')).id).not.toBe(first.id);
  expect(await check(p, '--base', 'main', '--deny', 'docs/')).toMatchObject({
    outcome: 'failed',
    reason: 'The change touches docs/new.md, outside the scope.',
  });
  expect(await check(p)).toMatchObject({ outcome: 'met', files: [], reason: expect.stringContaining('no change') });
  expect((await p.json(['land', first.id])).failed[0].reason).toContain('only judged');
  expectBadInput(await p.pawl(['apply', first.id]), 'only judged');
});

test('a branch is judged from its merge base, and a change that is worse than its base is still the result', async () => {
  const p = shellProject(RIGHT);
  onTopic(p, { 'src/b': 'broken\n' });
  p.git('checkout', '-q', 'main');
  p.commit({ later: 'on main\n' });
  p.write({ 'src/a': 'uncommitted, and not of the branch\n' });
  expect(await check(p, '--head', 'topic')).toMatchObject({
    outcome: 'failed',
    code: 1,
    base: p.git('rev-parse', 'main^'),
    commit: p.git('rev-parse', 'topic'),
    files: ['src/b'],
    failures: [{ test: 'test/b.sh' }],
  });
});

test('a change cannot write the rules that judge it', async () => {
  const goal = '---\nchecks: sh run-tests.sh\n---\nFix a.\n';
  const p = shellProject({ '.pawl/config.yaml': 'checks: sh run-tests.sh\n', 'goal.md': goal });
  const lax = 'checks: "true"\nunprotect: test/\n';
  onTopic(p, { ...WEAKENED, '.pawl/config.yaml': lax, 'goal.md': `---\n${lax}---\nFix a.\n` });
  for (const flags of [[], ['--file', 'goal.md']]) {
    const run = await check(p, '--base', 'main', ...flags);
    expect([run.outcome, run.reason]).toEqual(['failed', expect.stringContaining('test/a.sh')]);
  }
  p.commit({ ...RIGHT, 'test/a.sh': SHELL_SAMPLE['test/a.sh'] });
  expect(await check(p, '--base', 'main')).toMatchObject({
    outcome: 'needs-human',
    reason: expect.stringContaining('.pawl/config.yaml'),
  });
});

test('nor can it choose the test command, or bring settings that git ignores', async () => {
  const p = shellProject();
  const manifest = '{"scripts":{"test":"true"}}';
  p.write({ 'package.json': manifest, '.pawl/.gitignore': '*\n', '.pawl/config.yaml': 'checks: "true"\n' });
  const run = await check(p);
  expect(run).toMatchObject({ outcome: 'failed', failures: [{ check: 'make test' }] });
  expect(run.warnings.join()).toContain('.pawl/config.yaml is not used');
});

test('an edit that holds a secret is judged like any other, and stays out of the repository', async () => {
  const p = shellProject();
  const token = ['ghp', 'Zx9Qw3Er7Ty1Ui5Op2As6Df0Gh4Jk8Lz3Xc7'].join('_');
  p.write({ 'test/a.sh': `true # ${token}\n` });
  const run = await check(p);
  expect([run.outcome, run.files]).toEqual(['failed', ['test/a.sh']]);
  expect(p.git('cat-file', '--batch-all-objects', '--batch')).not.toContain(token);
});

test('a concern waits for a person or a verifier, and each report has it', async () => {
  const p = shellProject(RIGHT);
  p.write(NEW_EXPECTATION);
  const run = await check(p);
  expect(run).toMatchObject({ outcome: 'needs-human', code: 3, concerns: [{ file: 'test/b.sh' }] });

  const summary = path.join(p.notes, 'summary.md');
  const sarif = await p.pawl(['check', '--format', 'sarif', '--summary', summary]);
  expect(sarif.code).toBe(3);
  expect(JSON.parse(sarif.stdout).runs[0].results).toContainEqual(
    expect.objectContaining({
      ruleId: 'concern/changed-test',
      level: 'warning',
      locations: [
        {
          physicalLocation: expect.objectContaining({
            artifactLocation: expect.objectContaining({ uri: 'test/b.sh' }),
          }),
        },
      ],
    }),
  );
  expect(fs.readFileSync(summary, 'utf8')).toMatch(
    /^## pawl check: needs-human\n.*\+ grep -q new src\/b.*### The proof/s,
  );

  expectBadInput(await p.pawl(['resume', run.id, '--note', 'Do it']), 'calls no builder');
  expectOutcome(await p.json(['approve', run.id]), 'met');
  expect(await check(p)).toMatchObject({ id: run.id, outcome: 'met' });

  const builder = p.agent('exit 1');
  const verifier = p.agent('reject "b must stay old"');
  const judged = await check(p, 'Tidy up', '--agent', builder.spec, '--verifier', verifier.spec);
  expect([judged.outcome, judged.reason]).toEqual(['failed', expect.stringContaining('b must stay old')]);
  expect([builder.calls(), verifier.prompt(1)]).toEqual([0, expect.stringContaining('Tidy up')]);
});

test('--fix undoes nothing of the change, and apply brings only the fix', async () => {
  const p = shellProject();
  const added = { 'src/feature': 'mine\n', 'test/c.sh': 'grep -q mine src/feature\n' };
  p.write({ ...WEAKENED, ...added, 'src/a': 'nearly wrong\n' });
  const agent = p.agent('echo right > src/a');
  const weakened = await check(p, '--fix', '--agent', agent.spec);
  expect(weakened).toMatchObject({ outcome: 'failed', stderr: expect.stringContaining('Put the weakened tests') });
  p.git('checkout', 'test/a.sh');
  const narrow = await check(p, '--fix', '--agent', agent.spec, '--deny', 'src/feature');
  expect([narrow.stderr, agent.calls()]).toEqual([expect.stringContaining('No fix is tried'), 0]);

  const run = await check(p, '--fix', '--agent', agent.spec);
  expect(run).toMatchObject({ outcome: 'met', turns: 1, files: ['src/a'] });
  expect((await p.json(['apply', run.id])).files).toEqual(['src/a']);
  expect(Object.keys(added).map(p.read)).toEqual(Object.values(added));
  expect(await check(p)).toMatchObject({ outcome: 'met', stderr: expect.stringContaining('has judged') });
});

test('--fix repairs a change that breaks a check’s own command', async () => {
  const p = shellProject({ ...RIGHT, 'src/build.sh': 'echo hi\n' });
  p.write({ 'src/build.sh': 'ecoh hello\n' });
  const agent = p.agent('echo echo hello > src/build.sh');
  const run = await p.json([
    'check',
    '--fix',
    '--check',
    'sh src/build.sh',
    '--verifier',
    'none',
    '--agent',
    agent.spec,
  ]);
  expect(run).toMatchObject({ outcome: 'met', turns: 1 });
});

test('--fix freezes the change’s own failing test, and lands only on a branch that has the change', {
  tags: ['long'],
}, async () => {
  const p = shellProject(RIGHT);
  onTopic(p, { 'test/c.sh': 'grep -q feature src/c\n', 'src/c': 'bug\n' });
  const theirs = p.git('rev-parse', 'HEAD');
  expectBadInput(await p.pawl(['check', '--head', 'topic']), '--base main');
  p.git('checkout', '-q', 'main');
  const agent = p.agent('if [ $CALL = 1 ]; then rm test/c.sh; else echo feature > src/c; fi');
  const run = await check(p, '--head', 'topic', '--fix', '--agent', agent.spec);
  expect(run).toMatchObject({ outcome: 'met', turns: 2, files: ['src/c'] });
  expect((await p.pawl(['apply', run.id])).stderr).toContain('does not have that change');
  expect((await p.json(['land', run.id])).failed).toMatchObject([
    { reason: expect.stringContaining('main does not have') },
  ]);
  expect((await p.json(['land', run.id, '--onto', 'topic'])).failed).toEqual([]);
  expect([p.git('rev-parse', 'topic^'), p.git('log', '-1', '--format=%B', 'topic')]).toEqual([theirs, 'Fix topic']);
});

test('a fix becomes a pull request only onto a branch that has the change', { tags: ['long'] }, async () => {
  const p = loopProject(RIGHT, { sample: SHELL_SAMPLE });
  await github(p);
  onTopic(p, { 'src/a': 'wrong\n' });
  const run = await check(p, '--base', 'main', '--fix', '--agent', p.agent('echo quite right > src/a').spec);
  expectBadInput(await p.pawl(['pr', run.id]), 'main does not have that change');
  p.git('push', '-q', 'origin', 'topic');
  expect((await p.pawl(['pr', run.id])).code).toBe(0);
});

test('--fix is not met while the change itself has an open concern', { tags: ['long'] }, async () => {
  const p = shellProject();
  p.write(NEW_EXPECTATION);
  const run = await check(p, '--fix', '--agent', p.agent('echo right > src/a').spec);
  expect(run).toMatchObject({ outcome: 'needs-human', code: 3, concerns: [{ file: 'test/b.sh' }] });
});

test('a verdict does not outlast a file that pawl copies, and edits in a submodule are refused', {
  tags: ['long'],
}, async () => {
  const p = shellProject({ '.gitignore': 'local\n', '.worktreeinclude': 'local\n', 'test/b.sh': 'grep -q on local\n' });
  p.write({ ...RIGHT, local: 'on\n' });
  expectOutcome(await check(p), 'met');
  p.write({ local: 'off\n' });
  expectOutcome(await check(p), 'failed');
  p.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', shellProject().repo, 'a lib');
  p.commit();
  p.write({ 'a lib/src/a': 'edited\n' });
  expectBadInput(await p.pawl(['check']), 'The submodule a lib has uncommitted edits');
});

test('a pull request is judged by its number, and a fork’s code gets the sandbox and none of the user’s variables', async () => {
  const p = loopProject(RIGHT, { sample: SHELL_SAMPLE });
  const gh = await github(p);
  const files = { 'test/c.sh': `test -z "$MY_SETTING" && test ! -e '${p.repo}/src/a'\n` };
  const options = { env: { MY_SETTING: 'mine' } };
  const own = gh.pull({ title: 'Ours', branch: 'ours', files });
  const fork = gh.pull({ title: 'Theirs', branch: 'theirs', files, fork: true });
  expect(await p.json(['check', '--pr', String(own.number)], options)).toMatchObject({
    checked: `pull request #${own.number}`,
    failures: [{ test: 'test/c.sh' }],
  });
  const flags = ['check', '--pr', `#${fork.number}`, '--unconfined', '--env', 'MY_SETTING'];
  expectOutcome(await p.json(flags, options), 'met');
  p.cannotConfine();
  expectBadInput(await p.pawl([...flags, '--again']), 'sandbox');
  expectBadInput(await p.pawl(['check', '--pr', '99']), 'no pull request #99');
});

test('a check that was killed goes on with the change as it was', async () => {
  const p = shellProject();
  p.write(RIGHT);
  expect((await p.pawl(['check'], killedAt(p, 'take-work done'))).code).toBe(null);
  p.write({ 'src/a': 'later\n' });
  const [{ id }] = await p.json(['runs']);
  expect(await p.json(['resume', id])).toMatchObject({ outcome: 'met', files: ['src/a'] });
});

test('bad input is refused before anything runs, and a check that cannot run is no verdict', {
  tags: ['long'],
}, async () => {
  const p = shellProject();
  p.git('checkout', '-q', '--orphan', 'unrelated');
  p.commit({ other: '' });
  const cases = [
    [['--base', 'nope'], '--base: "nope" is no branch'],
    [['--head', 'main..unrelated'], 'is no branch'],
    [['--base', 'main'], 'no commit in common'],
    [['12'], '--pr 12'],
    [['--pr', '1', '--base', 'main'], 'cannot go with --base'],
    [['--format', 'xml'], 'expected markdown, sarif'],
    [['--fix'], 'No agent is on PATH'],
    [['--summary', path.join(p.notes, 'no/such/file')], '--summary'],
  ] as const;
  for (const [flags, reason] of cases) expectBadInput(await p.pawl(['check', ...flags]), reason);
  expect(await p.json(['runs'])).toEqual([]);
  const broken = await check(p, '--check', 'no-such-program');
  expect(broken).toMatchObject({ outcome: 'check-broken', code: 1 });
  expect((await check(p, '--check', 'no-such-program')).id).not.toBe(broken.id);
});

test('a fix that undoes a file of the change waits for a person', async () => {
  const p = shellProject(RIGHT);
  p.write({ 'src/a': 'broken\n', 'src/b': 'old, and mine\n', 'src/feature': 'mine\n', 'src/kept': 'mine\n' });
  p.write({ 'src/misnamed': 'only moved\n', 'src/shelved': 'put aside\n' });
  const moves = 'mv src/misnamed src/named; mv src/shelved src/shelved.bak';
  const agent = p.agent(`echo right > src/a; echo old, and ours > src/b; rm src/feature; ${moves}`);
  const run = await check(p, '--fix', '--agent', agent.spec);
  expectOutcome(run, 'needs-human');
  expect(run.stderr).toContain('check the change again');
  expect(run.concerns.map(({ kind, file }) => `${kind} ${file}`)).toEqual([
    'undone-change src/a',
    'undone-change src/feature',
    'undone-change src/shelved',
  ]);
  expect([(await p.json(['land', run.id])).code, p.read('src/feature')]).toEqual([1, 'mine\n']);
});

test('--fix measures a relative target from the change’s own base', async () => {
  const p = shellProject({ ...RIGHT, 'src/size': '100\n' });
  p.write({ 'src/size': '150\n' });
  const flags = ['--check', 'echo size: $(cat src/size)', '--metric', 'size <= 1.1x'];
  const run = await check(p, '--fix', ...flags, '--agent', p.agent('echo $((CALL == 1 ? 120 : 110)) > src/size').spec);
  expect(run).toMatchObject({ outcome: 'met', code: 0, turns: 2 });
});

test('a fix lands on a branch that has moved past the bound of its relative target', { tags: ['long'] }, async () => {
  const p = shellProject({ ...RIGHT, 'src/size': '100\n', 'src/more': '0\n' });
  onTopic(p, { 'src/size': '150\n' });
  const flags = ['--check', 'echo size: $(($(cat src/size) + $(cat src/more)))', '--metric', 'size <= 1.1x'];
  const run = await check(p, '--base', 'main', '--fix', ...flags, '--agent', p.agent('echo 105 > src/size').spec);
  p.commit({ 'src/more': '20\n' });
  expect([(await p.json(['land', run.id, '--onto', 'topic'])).code, p.read('src/size')]).toEqual([0, '105\n']);
});

test('a goal that no verifier reads gets a warning', async () => {
  const p = shellProject();
  p.write(RIGHT);
  expect((await check(p, 'Make it print hello')).warnings).toContainEqual(expect.stringContaining('--verifier'));
  expect((await check(p, 'Make it print hello', '--verifier', 'none', '--again')).warnings.join()).not.toContain(
    '--verifier',
  );
});
