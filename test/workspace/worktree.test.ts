import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { allSlots } from '../../src/workspace/worktrees/pool.ts';
import { expectOutcome, fixed, project, QUICK, SAMPLE } from '../support/project.ts';

const ALL = ['src/add.js', 'src/mul.js', 'src/neg.js'];
const FIX = 'fix add mul neg';

test('a run starts from uncommitted work, and apply brings back the agent’s change alone', async () => {
  const p = project();
  p.write({ ...fixed('add'), 'draft.txt': 'mine\n' });
  p.git('add', 'draft.txt');
  const before = p.git('status', '--porcelain');
  const run = await p.quick(p.agent('test -f draft.txt && fix mul neg'));
  expect(run).toMatchObject({ outcome: 'met', files: ['src/mul.js', 'src/neg.js'] });
  expect(p.git('status', '--porcelain')).toBe(before);
  p.write({ 'draft.txt': 'later\n' });
  expect((await p.json(['apply', run.id])).files).toEqual(run.files);
  expect([p.read('draft.txt'), (await p.json(['apply', run.id])).files]).toEqual(['later\n', []]);
});

test('apply writes nothing when one file conflicts', async () => {
  const p = project();
  const run = await p.quick(p.agent(FIX));
  p.write({ 'src/mul.js': 'mine\n' });
  expect(await p.json(['apply', run.id])).toMatchObject({
    code: 1,
    error: { message: expect.stringContaining('src/mul.js') },
  });
  expect(p.git('status', '--porcelain')).toBe('M src/mul.js');
});

test('a repository with no commit yet works', async () => {
  const p = project({}, { commit: false });
  expectOutcome(await p.quick(p.agent(FIX)), 'met');
});

test('the copy of node_modules cannot write back, and its workspace links lead into the worktree', async () => {
  const p = project({ 'packages/lib/index.js': 'module.exports = 1;' });
  p.write({ 'node_modules/dep/index.js': 'module.exports = 1;' });
  fs.symlinkSync(path.join(p.repo, 'packages/lib'), path.join(p.repo, 'node_modules/lib'));
  const agent = p.agent('echo "module.exports = 2;" > packages/lib/index.js; echo "//" >> node_modules/dep/index.js');
  expectOutcome(await p.goal(agent, '--check', `node -e 'process.exit(require("lib") + require("dep") - 3)'`), 'met');
  expect(p.read('node_modules/dep/index.js')).toBe('module.exports = 1;');
});

test('PATH leads into the worktree, and not into the checkout', async () => {
  const p = project({ 'bin/tool': '#!/bin/sh\nexit 1\n' });
  const args = p.goalArgs(p.agent('sed -i s/1/0/ bin/tool'), '--check', 'tool');
  expectOutcome(await p.json(args, { env: { PATH: `${p.repo}/bin:${p.env.PATH}` } }), 'met');
});

test('included files, set-up and a port are there, and none is part of the change', async () => {
  const p = project({ '.worktreeinclude': '\uFEFF.env\r\n' });
  p.write({ '.env': 'MODE=test\n' });
  const check = `test -f .env && test -f generated && test "$PORT" -gt 1024 && { ${QUICK}; }`;
  const run = await p.goal(p.agent(`${FIX}; git add -f .env`), '--check', check, '--setup', 'touch generated');
  expect(run).toMatchObject({ outcome: 'met', files: ALL });
});

test('submodules are filled', async () => {
  const p = project();
  const inner = project({ data: 'inner' }, { sample: {} });
  p.git('-c', 'protocol.file.allow=always', 'submodule', 'add', inner.repo, 'vendor/inner');
  p.commit();
  expect(await p.quick(p.agent(FIX), '--check', 'grep inner vendor/inner/data')).toMatchObject({
    outcome: 'met',
    files: ALL,
  });
});

test('in a subfolder with an odd name, checks run there and paths are from the root', async () => {
  const folder = `pack ages/é $(x) 'q'`;
  const files = Object.fromEntries(Object.entries(SAMPLE).map(([file, text]) => [`${folder}/${file}`, text]));
  const p = project(files, { sample: {}, folder: 'my "repo" #1' });
  const args = p.goalArgs(p.agent('cd pack*/*; fix add mul; echo x > "-rf \n*"'), '--max-turns', '1');
  const run = await p.json(args, { cwd: path.join(p.repo, folder) });
  expect(run.failures).toMatchObject([{ file: `${folder}/test/neg.test.js`, line: 5 }]);
  expect(run.files).toContain(`${folder}/-rf \n*`);
});

test('signing, hooks, stale locks and an agent’s own git work stop nothing', async () => {
  const p = project();
  const hang = '#!/bin/sh\nsleep 600\n';
  p.write({ '../hang': hang, '.git/hooks/post-checkout': hang, '.git/index.lock': '' });
  p.git('config', 'commit.gpgsign', 'true');
  p.git('config', 'gpg.program', path.join(p.root, 'hang'));
  const config = p.read('.git/config');
  const agent = p.agent(`fix add; git -c user.name=a -c user.email=a@example.invalid commit -qam mine; fix mul neg
    touch "$(git rev-parse --git-dir)/index.lock"; rm .git`);
  expect(await p.quick(agent)).toMatchObject({ outcome: 'met', files: ALL });
  expect(p.read('.git/config')).toBe(config);
});

test('a filter whose program is missing is named, and no branch is left', async () => {
  const p = project({ '.gitattributes': '*.md filter=big\n' });
  for (const [key, value] of [
    ['clean', 'cat'],
    ['smudge', 'no-such-program'],
    ['required', 'true'],
  ])
    p.git('config', `filter.big.${key}`, value);
  const run = await p.quick(p.agent(FIX));
  expect(run).toMatchObject({ outcome: 'check-broken', reason: expect.stringContaining('"big" filter') });
  expect(p.git('branch', '--list', 'pawl/*')).toBe('');
});

test('a missing git-lfs is named, with the remedy', async () => {
  const p = project({ '.gitattributes': '*.md filter=lfs\n' });
  p.git('config', 'filter.lfs.process', '/nowhere/git-lfs filter-process');
  p.git('config', 'filter.lfs.required', 'true');
  const run = await p.quick(p.agent(FIX));
  expect(run.reason ?? run.error.message).toContain('git-lfs is not on PATH. Install it');
});

test('runs at the same time keep apart, and later ones reuse their worktrees clean', async () => {
  const p = project();
  const agent = p.agent(
    `echo $PWD >> $NOTES/places; echo $PORT >> $NOTES/ports; cat .env >> $NOTES/leaks; echo $PAWL_RUN | tee .env > mine; ${FIX}`,
  );
  const runs = await Promise.all(Array.from({ length: 6 }, () => p.quick(agent)));
  for (const run of runs) expect(p.at(run.commit, 'mine')).toBe(run.id);
  const pooled = allSlots(p.env.PAWL_HOME).map((slot) => `${slot}/tree/repo`);
  await p.quick(agent);
  expect(pooled).toContain(p.note('places').trim().split('\n').at(-1));
  expect(p.note('leaks')).toBe('');
});

test('gc frees worktrees and logs, follows no link, and loses no work', async () => {
  const p = project();
  p.write({ '../canary/alive': 'yes' });
  const run = await p.quick(
    p.agent(`ln -s ${p.root}/canary node_modules; [ $CALL = 1 ] && fix add || spoil add`),
    '--max-turns',
    '2',
  );
  expect(await p.json(['gc', '--older-than', '0s'])).toMatchObject({ logs: 1, kept: [] });
  execFileSync('git', ['gc', '--quiet', '--prune=now'], { cwd: p.repo, env: p.env });
  expect(p.git('worktree', 'list').split('\n')).toHaveLength(1);
  expect(p.read('../canary/alive')).toBe('yes');
  expect((await p.pawl(['diff', run.id, '--turn', '2'])).stdout).toContain('call 2');
});

test('a branch that the user has committed to is left alone', async () => {
  const p = project();
  const first = await p.quick(p.agent('[ $CALL = 1 ] && fix add || fix mul neg'), '--max-turns', '1');
  p.git('switch', '-q', first.branch);
  p.commit({ 'mine.txt': 'mine' });
  const run = await p.json(['resume', first.id, '--max-turns', '2']);
  expect([run.outcome, run.branch, p.at(first.branch, 'mine.txt')]).toEqual(['met', `${first.branch}-2`, 'mine']);
});

test('names that are not UTF-8 are held to the scope like any other', async () => {
  const p = project({ 'locked/keep': '' });
  fs.writeFileSync(Buffer.from(`${p.repo}/locked/caf\xe9`, 'latin1'), 'x');
  p.commit();
  const run = await p.quick(
    p.agent(String.raw`for f in locked/* $'new\xe9'; do echo y > "$f"; done; ${FIX}`),
    '--allow',
    'src',
  );
  expect([run.outcome, p.changed(run)]).toEqual(['met', ALL]);
});

test('an install script does not change the user’s git settings', async () => {
  const manifest = {
    name: 'a',
    scripts: { prepare: 'git config core.hooksPath .husky' },
    dependencies: { b: 'file:b' },
  };
  const p = project({ 'package.json': JSON.stringify(manifest), 'b/package.json': '{"name":"b","version":"1.0.0"}' });
  execFileSync('npm', ['install', '--offline', '--package-lock-only', '--ignore-scripts'], { cwd: p.repo, env: p.env });
  p.git('config', '--replace-all', 'core.hooksPath', 'mine');
  const config = p.read('.git/config');
  expectOutcome(await p.quick(p.agent(FIX), '--check', 'test -d node_modules/b'), 'met');
  expect(p.read('.git/config')).toBe(config);
});

test('apply does not claim to write a file outside a sparse checkout', async () => {
  const p = project({ 'other/x': 'x' });
  p.git('sparse-checkout', 'set', 'src', 'test');
  const edited = await p.quick(p.agent(`echo y > other/x; ${FIX}`));
  expect((await p.json(['apply', edited.id])).error.message).toMatch(/other\/x.*sparse/);
  const added = await p.quick(p.agent(`echo y > other/y; ${FIX}`));
  await p.json(['apply', added.id]);
  expect(p.read('other/y')).toBe('y\n');
});
