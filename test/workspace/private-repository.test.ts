import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { allSlots } from '../../src/workspace/worktrees/pool.ts';
import { GATE, loopProject } from '../support/loops.ts';
import { testWith } from '../support/programs.ts';
import { expectOutcome, project, QUICK, until } from '../support/project.ts';

const FIX = 'fix add mul neg';
const AS = ['-c', 'user.name=Sample', '-c', 'user.email=sample@example.invalid'];
const sh = (p, script) => execSync(script, { cwd: p.repo, env: p.env, shell: '/bin/bash', stdio: 'pipe' }).toString();
const inTurn = (p) => until(() => p.note('in'), 'the agent');

test('an agent reads the user’s branches and tags, and its refs, stash, settings and hooks stay its own', async () => {
  const p = loopProject();
  p.origin();
  p.git('tag', 'v1');
  p.git('branch', 'precious', p.git(...AS, 'commit-tree', '-p', 'HEAD', '-m', 'unpushed', 'HEAD^{tree}'));
  p.git('config', 'project.flavour', 'say "mild"');
  p.write({ 'README.md': 'mine\n' });
  p.git(...AS, 'stash', '-q');
  const usersState = () => sh(p, 'git show-ref | grep -v pawl/; cat .git/config; ls .git/hooks; git worktree list');
  const before = usersState();
  const agent = p.agent(`{ git log -1 --format=%s precious; git describe --tags; git config project.flavour
    git stash list; git remote; git rev-parse origin/main; } > $NOTES/saw
    git branch -D precious; git tag -d v1; git stash clear; git config user.email bot@example.invalid
    echo 'exit 1' > "$(git rev-parse --git-path hooks)/pre-push"; ${FIX}; git commit -qam mine; git push origin HEAD:main; true`);
  // Without confinement, so that only the private repository protects the user's refs.
  expectOutcome(await p.quick(agent, '--unconfined'), 'met');
  expect(p.note('saw')).toBe(`unpushed\nv1\nsay "mild"\n${p.tip('main')}\n`);
  expect([usersState(), p.tip('main')]).toEqual([before, p.git('rev-parse', 'main')]);
});

test('pawl runs no filter that an agent sets up, and repairs a repository that the agent replaces', async () => {
  const p = project();
  const agent = p.agent(`if [ $CALL = 1 ]; then
      rm -rf .git; git init -q; git config filter.x.clean "touch $NOTES/ran; cat"; echo '* filter=x' > .gitattributes; fix add
    else git log -1 --format=%s main > $NOTES/saw; fix mul neg; fi`);
  expectOutcome(await p.quick(agent), 'met');
  expect([fs.existsSync(`${p.notes}/ran`), p.note('saw')]).toEqual([false, 'sample\n']);
});

test('a rewritten branch and git gc in mid-turn do not block the run', async () => {
  const p = loopProject();
  const goal = p.start([...p.goalArgs(p.agent(`${GATE}; git diff --stat && ${FIX}`), '--check', QUICK), '--json']);
  await inTurn(p);
  sh(
    p,
    `git checkout -q --orphan other; git ${AS.join(' ')} commit -qm other; git branch -qD main
    git reflog expire --expire=now --all; git gc -q --prune=now`,
  );
  p.go();
  expectOutcome(JSON.parse((await goal.done).stdout), 'met');
  p.git('fsck', '--full');
});

test.each(['goes on', 'was killed'])('a run that %s follows its repository to a new place', async (how) => {
  const p = loopProject();
  const agent = p.agent(`if [ $CALL = 1 ]; then fix add; ${GATE}; else git log -1 && fix mul neg; fi`);
  const goal = p.start([...p.goalArgs(agent, '--check', QUICK), '--json']);
  await inTurn(p);
  if (how === 'was killed') goal.child.kill('SIGKILL');
  const cwd = path.join(p.root, 'elsewhere', 'renamed');
  fs.mkdirSync(path.dirname(cwd));
  fs.renameSync(p.repo, cwd);
  p.go();
  await goal.done;
  const [{ id }] = await p.json(['runs'], { cwd });
  if (how === 'was killed')
    expect((await p.json(['resume', id], { cwd: p.root })).error.message).toContain('run pawl in its new place');
  expect(await p.json(['resume', id], { cwd })).toMatchObject({ outcome: 'met', repository: cwd });
  expect((await p.json(['apply', id], { cwd })).files).toHaveLength(3);
  expect([agent.calls(), (await p.json(['gc'], { cwd })).kept]).toEqual([2, []]);
});

test('a run follows git worktree move', { tags: ['long'] }, async () => {
  const p = project();
  p.git('worktree', 'add', '-q', '../before');
  const { id } = await p.json(
    [...p.goalArgs(p.agent('[ $CALL = 1 ] && fix add || fix mul neg'), '--check', QUICK), '--max-turns', '1'],
    {
      cwd: `${p.root}/before`,
    },
  );
  p.git('worktree', 'move', '../before', '../after');
  const cwd = `${p.root}/after`;
  expect((await p.json(['resume', id, '--max-turns', '3'], { cwd })).outcome).toBe('met');
  expect((await p.json(['apply', id], { cwd })).checkout).toBe(cwd);
});

test('a finished run is read and applied where its repository is now', async () => {
  const p = project();
  const { id } = await p.quick(p.agent(FIX));
  const cwd = `${p.repo}-renamed`;
  fs.renameSync(p.repo, cwd);
  expect((await p.pawl(['diff', id], { cwd })).stdout).toContain('a + b');
  expect((await p.json(['apply', id], { cwd })).checkout).toBe(cwd);
});

test.each([
  ['a partial, sparse clone', '--filter=blob:none --sparse'],
  ['a shallow clone', '--depth=1'],
])('in %s, git works for the agent, also in a worktree that is used again', async (_, flags) => {
  const p = project({ 'README.md': 'first\n' });
  p.commit({ 'README.md': 'second\n' });
  sh(p, `git config uploadpack.allowFilter true; git clone -q ${flags} file://${p.repo} ../clone`);
  const agent = p.agent(
    `${FIX}; git log -p > /dev/null && git diff > $NOTES/diff-$CALL; git push origin HEAD:refs/heads/x; true`,
  );
  for (const call of [1, 2]) {
    expectOutcome(await p.json(p.goalArgs(agent, '--check', QUICK), { cwd: `${p.root}/clone` }), 'met');
    expect(p.note(`diff-${call}`)).toContain('-module.exports = () => 777');
  }
  expect(p.git('branch', '--list', 'x')).toBe('');
  p.git('-C', '../clone', 'fsck');
});

test.each([
  [
    'a bare repository with settings for each worktree',
    'git clone -q --bare . ../hub; cd ../hub; git worktree add -q ../work main; cd ../work; git config extensions.worktreeConfig true; git config --worktree core.bare false',
  ],
  ['a separate git folder', 'git clone -q --separate-git-dir=../hub . ../work'],
  [
    'a repository of SHA-256',
    `git init -q --object-format=sha256 ../work; cp -r src ../work; cd ../work; git add .; git ${AS.join(' ')} commit -qm x`,
  ],
])('%s works', async (_, layout) => {
  const p = project();
  sh(p, layout);
  const args = p.goalArgs(
    p.agent(`${FIX}; git commit -qam mine`),
    '--check',
    QUICK,
    '--check',
    'git diff --check HEAD',
  );
  expect(await p.json(args, { cwd: `${p.root}/work` })).toMatchObject({ outcome: 'met', turns: 1 });
});

test('repositories that a scaffolder or the user made inside the checkout are ordinary files', async () => {
  const p = project();
  const scaffold = (name) =>
    `(mkdir -p ${name}; cd ${name}; echo x > file; git init -q; git add .; git ${AS.join(' ')} commit -qm x)`;
  sh(p, `${scaffold('mine')}; git worktree add -q linked`);
  const agent = p.agent(
    `${scaffold('site')}; ${scaffold('site/theme')}; git init -q fresh; touch fresh/file; echo y >> mine/file`,
  );
  const run = await p.goal(agent, '--check', 'test -f site/theme/file && ! test -e linked');
  expect(run).toMatchObject({ outcome: 'met', files: ['fresh/file', 'mine/file', 'site/file', 'site/theme/file'] });
  expect(fs.existsSync(`${p.repo}/mine/.git`)).toBe(true);
});

testWith('git-lfs', 'version')(
  'LFS files have their content for the agent and the checks, and are stored as pointers',
  async () => {
    const p = project();
    p.git('lfs', 'install', '--local');
    p.commit({ '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n', 'old.bin': 'old\n' });
    const agent = p.agent(
      'rm old.bin; git checkout old.bin; git status --short > $NOTES/status; cat old.bin old.bin > new.bin',
    );
    const run = await p.goal(agent, '--check', '[ "$(cat new.bin)" = "$(printf "old\\nold")" ]');
    expect([run.outcome, run.files, p.note('status')]).toEqual(['met', ['new.bin'], '']);
    expect(p.at(run.commit, 'new.bin')).toMatch(/^version https:\/\/git-lfs/);
    await p.json(['apply', run.id]);
    expect(p.read('new.bin')).toBe('old\nold\n');
  },
);

test('a large untracked file reaches the worktree, and not the user’s objects', async () => {
  const p = project();
  p.write({ 'dump.sql': 'x'.repeat(3_000_000), 'draft.txt': 'small\n' });
  const run = await p.quick(p.agent(FIX), '--check', 'test -s dump.sql');
  expect(run).toMatchObject({ outcome: 'met', warnings: [expect.stringContaining('dump.sql')] });
  expect(p.at(run.base, 'draft.txt')).toBe('small');
  expect(() => p.git('cat-file', '-e', p.git('hash-object', 'dump.sql'))).toThrow(
    expect.objectContaining({ status: 1 }),
  );
  expect(fs.readdirSync(`${p.env.PAWL_HOME}/objects`)).toEqual([]);
});

test('an edit to such a file is undone, so no check passes on what cannot be delivered', async () => {
  const p = project();
  p.write({ 'dump.sql': 'x'.repeat(3_000_000) });
  const run = await p.goal(p.agent('echo new >> dump.sql'), '--check', 'grep -q new dump.sql', '--max-turns', '1');
  expect([run.outcome, run.stderr]).toEqual(['over-budget', expect.stringMatching(/turn 1.*dump\.sql/s)]);
});

test.each([
  ['a folder in its place', 'rm data/dump.sql; mkdir data/dump.sql; touch data/dump.sql/part', []],
  ['a file in place of its folder', 'rm -r data; touch data', ['data']],
])('%s does not block the run', async (_, script, more) => {
  const p = project();
  p.write({ 'data/dump.sql': 'x'.repeat(3_000_000) });
  const run = await p.quick(p.agent(`${FIX}; ${script}`));
  expect([run.outcome, run.files]).toEqual(['met', [...more, 'src/add.js', 'src/mul.js', 'src/neg.js']]);
});

test('runs that end together leave no more idle worktrees than the pool keeps', async () => {
  const p = loopProject();
  const agent = p.agent(GATE);
  const runs = Array.from({ length: 8 }, () => p.quick(agent, '--max-turns', '1'));
  await until(() => p.note('in').length === 8 * 'in\n'.length, 'all agents');
  p.go();
  await Promise.all(runs);
  expect(allSlots(p.env.PAWL_HOME).length).toBeLessThanOrEqual(4);
});
